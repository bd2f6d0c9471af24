//go:build !unix

package host

import (
	"errors"
	"syscall"
)

// Lock is never reached, since This fails here.
func (Host) Lock() (unlock func(), err error) {
	return nil, errors.ErrUnsupported
}

// CanWriteIn is never reached either.
func (Host) CanWriteIn(string) bool {
	return false
}

func ownProcessGroup() *syscall.SysProcAttr {
	return nil
}
