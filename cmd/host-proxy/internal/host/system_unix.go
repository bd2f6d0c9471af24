//go:build unix

package host

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

const lockFile = "/run/host-proxy.lock"

// Lock keeps a second run from starting. The lock ends with the process, however that ends.
func (h Host) Lock() (unlock func(), err error) {
	file, err := os.OpenFile(h.Path(lockFile), os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW, 0o600)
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

// CanWriteIn reports whether a directory exists, and is not on a read-only disk.
func (h Host) CanWriteIn(dir string) bool {
	const writable = 2
	return syscall.Access(h.Path(dir), writable) == nil
}

// ownProcessGroup keeps a terminal that hangs up from killing a program in the middle of a change.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
