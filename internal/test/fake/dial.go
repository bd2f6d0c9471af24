package fake

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Alias makes a made-up host:port lead to an address on loopback. Go never
// proxies loopback, so a test of proxies needs such names.
func (w *World) Alias(name, address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.aliases[name] = address
}

// Dial reaches loopback only. Port 443 of any name leads to the machine's Hosts.
func (w *World) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	address = cmp.Or(w.aliases[address], address)
	w.mu.Unlock()
	if _, notIP := netip.ParseAddrPort(address); notIP != nil && strings.HasSuffix(address, ":443") {
		address = w.TLSAddress
	}
	conn, err := DialLoopback(ctx, network, address)
	if err != nil {
		return nil, err
	}
	w.open.Add(1)
	return countedConn{conn, sync.OnceFunc(func() { w.open.Add(-1) })}, nil
}

// OpenConnections returns how many of Dial's connections have not been closed.
func (w *World) OpenConnections() int {
	return int(w.open.Load())
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

// DialLoopback refuses every address but a literal one on loopback, and looks up no name.
func DialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ENETUNREACH}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Client returns an HTTP client that reaches loopback only, and keeps no connection.
func Client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: DialLoopback, DisableKeepAlives: true}, Timeout: time.Minute}
}

// Isolate hides the user's credentials, proxies and cluster from the SDKs, which
// read the process's own environment, and pins the default transport to loopback.
func Isolate() {
	theirs := regexp.MustCompile(`(?i)^(AWS_|AZURE_|GCE_|IDENTITY_|IMDS_|MSI_|KUBE|(HTTPS?|NO)_PROXY=|(CLOUD_PROVIDER|CLUSTER_NAME|NODE_NAME)=)`)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); theirs.MatchString(variable) {
			check(os.Unsetenv(name))
		}
	}
	for _, name := range []string{"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "KUBECONFIG"} {
		check(os.Setenv(name, os.DevNull))
	}
	http.DefaultTransport = Client().Transport
}
