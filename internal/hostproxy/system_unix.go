//go:build unix

package hostproxy

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Lock keeps a second run from starting. The lock ends with the process, however that ends.
func (h Host) Lock() (unlock func(), err error) {
	file, err := os.OpenFile(h.path(lockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.New("another host-proxy is running; try again when it has ended")
		}
		return nil, fmt.Errorf("%s: %w", lockFile, err)
	}
	return func() { file.Close() }, nil
}

// ownProcessGroup keeps a terminal that hangs up from killing systemctl in the middle of a restart.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
