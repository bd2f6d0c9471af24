// Package hostproxy shows and changes the proxy of the machine's own services. It
// is the only part of the program that changes the host.
//
// Finding the services (find.go) and planning a change (plan.go) only read.
// Apply (apply.go) carries out a Plan, and puts everything back if it fails.
package hostproxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"time"
)

// Host is the machine. Tests give it a temporary root and a fake systemctl.
type Host struct {
	// Root comes before every path.
	Root string
	// Run runs a program and returns its standard output.
	Run func(ctx context.Context, program string, args ...string) (string, error)
	// Has reports whether a program is installed.
	Has         func(program string) bool
	Hostname    func() (string, error)
	Addresses   func() ([]net.Addr, error)
	LookupGroup func(name string) (*user.Group, error)
}

// ThisHost returns the real machine, or why host-proxy cannot run on it.
func ThisHost() (Host, error) {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return Host{}, errors.New("host-proxy needs Linux with systemd, which is not running here")
	}
	if os.Geteuid() != 0 {
		return Host{}, errors.New("host-proxy must be run as root")
	}
	return Host{
		Root: "/", Run: run, Has: func(program string) bool { return findProgram(program) != "" },
		Hostname: os.Hostname, Addresses: net.InterfaceAddrs, LookupGroup: user.LookupGroup,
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

func run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, findProgram(program), args...)
	var stderr bytes.Buffer
	// Without the caller's variables, so that DOCKER_HOST cannot point docker at another machine.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin", "LC_ALL=C"}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &stderr, time.Second, ownProcessGroup()
	out, err := cmd.Output()
	if err != nil {
		message, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("%s %s: %w %.200s", program, strings.Join(args, " "), err, message)
	}
	return string(out), nil
}

// commandTimeout limits every program but a restart.
const commandTimeout = time.Minute

func (h Host) command(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return h.Run(ctx, program, args...)
}

func (h Host) path(name string) string {
	return filepath.Join(h.Root, name)
}

func (h Host) exists(name string) bool {
	_, err := os.Stat(h.path(name))
	return err == nil
}

// text returns "" for a file that cannot be read.
func (h Host) text(name string) string {
	data, _ := os.ReadFile(h.path(name))
	return string(data)
}

// glob returns the names that match a pattern, without the root.
func (h Host) glob(pattern string) []string {
	paths, _ := filepath.Glob(h.path(pattern))
	for i, path := range paths {
		paths[i] = "/" + strings.TrimLeft(strings.TrimPrefix(path, h.Root), "/")
	}
	return paths
}
