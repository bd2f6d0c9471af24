package fake

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Proxy is an HTTP proxy that tunnels with CONNECT.
type Proxy struct {
	// UserPassword, if not empty, is demanded of every client.
	UserPassword string
	// Refuse, if not 0, is the status with which every tunnel is refused.
	Refuse int
	// Address is where it listens, once it has been added.
	Address string

	dial    fetch.Dialer
	open    atomic.Int64
	mu      sync.Mutex
	targets []string
}

// AddProxy starts p, and makes the host and port of rawURL lead to it.
func (w *World) AddProxy(rawURL string, p *Proxy) *Proxy {
	u := Must(url.Parse(rawURL))
	var config *tls.Config
	if u.Scheme == "https" {
		config = w.CA.TLSConfig()
	}
	p.dial = w.Dial
	p.Address = w.Listen(config, p)
	w.Alias(u.Host, p.Address)
	return p
}

// Targets returns where each request so far wanted to go.
func (p *Proxy) Targets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.targets)
}

// OpenTunnels returns how many tunnels are open.
func (p *Proxy) OpenTunnels() int {
	return int(p.open.Load())
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.targets = append(p.targets, r.Host)
	p.mu.Unlock()
	if p.UserPassword != "" && r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(p.UserPassword)) {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if p.Refuse != 0 || r.Method != http.MethodConnect {
		w.WriteHeader(cmp.Or(p.Refuse, http.StatusMethodNotAllowed))
		return
	}
	target, err := p.dial(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer target.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	p.open.Add(1)
	defer p.open.Add(-1)
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(target, client)
		target.Close()
	}()
	_, _ = io.Copy(client, target)
}
