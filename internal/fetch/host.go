package fetch

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Host is what the exporter takes from the operating system, apart from files.
type Host struct {
	Getenv   func(string) string
	Hostname func() (string, error)
	// Dial opens every connection. Nil is the system's dialer.
	Dial Dialer
	// Unattended is set for the server, which starts even if its proxy file is bad.
	Unattended bool
	// InMemory, if not nil, receives every request in place of the network. The
	// simulation needs it, because sockets do not work on a fake clock.
	InMemory http.RoundTripper
}

// SystemHost returns the real host.
func SystemHost() Host {
	return Host{Getenv: os.Getenv, Hostname: os.Hostname}
}

// Transport returns t, or the host's replacement for it.
func (h Host) Transport(t *http.Transport) http.RoundTripper {
	if h.InMemory != nil {
		return h.InMemory
	}
	return t
}

// NodeName returns the name that the user gave the node, by flag or variable.
func (h Host) NodeName(flag string) (string, error) {
	name := cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(h.Getenv("NODE_NAME")))
	if err := fact.CheckValue(name); err != nil {
		return "", fmt.Errorf("--node-name or NODE_NAME %w", err)
	}
	return name, nil
}

// MachineName returns the host name, or "". In a pod it is the pod's own.
func (h Host) MachineName() string {
	name, err := h.Hostname()
	if err != nil || fact.CheckValue(name) != nil {
		return ""
	}
	return name
}

// HostOption returns an option of package auto that sets the host. It is here
// rather than there so that Host stays out of the public API.
func HostOption[Option ~func(Options) error, Options interface{ SetHost(Host) }](host Host) Option {
	return func(o Options) error {
		o.SetHost(host)
		return nil
	}
}
