//go:build !unix

package hostproxy

import (
	"errors"
	"syscall"
)

// Lock is never reached, since ThisHost fails here.
func (Host) Lock() (unlock func(), err error) {
	return nil, errors.ErrUnsupported
}

func ownProcessGroup() *syscall.SysProcAttr {
	return nil
}
