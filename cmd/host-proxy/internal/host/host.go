// Package host is how host-proxy reads and changes a machine: its files, its
// programs, systemd and /proc. It knows nothing of proxies.
package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Host is the machine. Tests give it a temporary root and a fake systemd.
type Host struct {
	// Root comes before every path.
	Root string
	// Run runs a program and returns its standard output.
	Run func(ctx context.Context, program string, args ...string) (string, error)
	// Has reports whether a program is installed.
	Has func(program string) bool
	// Replace and Remove make every change to a file. Their paths include Root.
	Replace func(path string, data []byte, mode fs.FileMode, owner config.Owner) error
	Remove  func(path string) error

	Hostname    func() (string, error)
	Addresses   func() ([]net.Addr, error)
	LookupUser  func(name string) (*user.User, error)
	LookupGroup func(name string) (*user.Group, error)
	// Network carries the connectivity checks.
	Network provider.Host
}

// This returns the real machine, or why host-proxy cannot run on it.
func This() (Host, error) {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return Host{}, errors.New("this needs Linux with systemd, which is not running here")
	}
	if os.Geteuid() != 0 {
		return Host{}, errors.New("this must be run as root")
	}
	return Host{
		Root:        "/",
		Run:         run,
		Has:         func(program string) bool { return findProgram(program) != "" },
		Replace:     config.ReplaceFile,
		Remove:      os.Remove,
		Hostname:    os.Hostname,
		Addresses:   net.InterfaceAddrs,
		LookupUser:  user.Lookup,
		LookupGroup: user.LookupGroup,
	}, nil
}

// findProgram also looks in sbin, which su leaves out of the PATH.
func findProgram(program string) string {
	for _, name := range []string{program, "/usr/sbin/" + program, "/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// commandTimeout limits every program. None waits for a service.
const commandTimeout = time.Minute

func run(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, findProgram(program), args...)
	var stderr bytes.Buffer
	// Without the caller's variables, so that DOCKER_HOST cannot point docker at another machine.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin", "LC_ALL=C"}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &stderr, time.Second, ownProcessGroup()
	out, err := cmd.Output()
	if err != nil {
		message, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("%s: %w %.200s", program, err, message)
	}
	return string(out), nil
}
