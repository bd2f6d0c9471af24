package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Route is an http.RoundTripper with one proxy setting and one set of roots.
// Neither ever changes: a reload makes a new Route and closes the old one.
type Route struct {
	proxy Proxy
	roots string
	// pool, if not nil, is all that the route trusts.
	pool      *x509.CertPool
	host      provider.Host
	proxyFunc func(*url.URL) (*url.URL, error)
	transport func() http.RoundTripper
	open      context.Context
	close     context.CancelFunc
}

// NewRoute returns a route through proxy that trusts the certificates in extraRoots,
// which is PEM, as well as the system's.
func NewRoute(proxy Proxy, extraRoots string, host provider.Host) *Route {
	open, closeAll := context.WithCancel(context.Background())
	return newRoute(open, closeAll, proxy, extraRoots, host)
}

// Trusting returns a route that also trusts these PEM certificates, and closes with r.
func (r *Route) Trusting(roots string) *Route {
	return newRoute(r.open, r.close, r.proxy, r.roots+roots, r.host)
}

// TrustingOnly returns a route that trusts a pool instead of the system's CAs and the extra ones, and closes with r.
func (r *Route) TrustingOnly(pool *x509.CertPool) *Route {
	other := r.Trusting("")
	other.pool = pool
	return other
}

func newRoute(
	open context.Context, closeAll context.CancelFunc, proxy Proxy, extraRoots string, host provider.Host,
) *Route {
	r := &Route{
		proxy: proxy, roots: extraRoots, host: host, open: open, close: closeAll,
		proxyFunc: (&httpproxy.Config{HTTPProxy: proxy.HTTP, HTTPSProxy: proxy.HTTPS, NoProxy: proxy.NoProxy}).
			ProxyFunc(),
	}
	// Loading the system's roots takes longer than all the rest of a start,
	// and most nodes never need them.
	r.transport = sync.OnceValue(func() http.RoundTripper {
		transport := NewTransport(host.Dial)
		transport.DialContext = r.closing(transport.DialContext)
		transport.Proxy = func(req *http.Request) (*url.URL, error) { return r.proxyFor(req.URL), nil }
		transport.OnProxyConnectResponse = func(
			_ context.Context, proxy *url.URL, req *http.Request, resp *http.Response,
		) error {
			return checkProxyStatus(proxy, req.Host, resp)
		}
		if r.pool != nil {
			transport.TLSClientConfig = &tls.Config{RootCAs: r.pool}
		} else if extraRoots != "" {
			// The pool is nil on a machine that has no roots of its own.
			roots, _ := x509.SystemCertPool()
			roots = cmp.Or(roots, x509.NewCertPool())
			roots.AppendCertsFromPEM([]byte(extraRoots))
			transport.TLSClientConfig = &tls.Config{RootCAs: roots}
		}
		return OrHostTransport(transport, host)
	})
	return r
}

// proxyFor returns nil for a URL that is reached directly.
func (r *Route) proxyFor(u *url.URL) *url.URL {
	host := strings.TrimSuffix(u.Hostname(), ".") // as in ParseNoProxy
	if u.Port() != "" || strings.Contains(host, ":") {
		host = strings.TrimSuffix(net.JoinHostPort(host, u.Port()), ":")
	}
	proxy, _ := r.proxyFunc(&url.URL{Scheme: u.Scheme, Host: host}) // fails only in a CGI program
	return proxy
}

// Via returns scheme://host:port of the proxy for a URL, or fact.Direct. It is "" while nothing may be sent.
func (r *Route) Via(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil || r.proxy.Unknown {
		return ""
	}
	if proxy := r.proxyFor(u); proxy != nil {
		return redact(proxy)
	}
	return fact.Direct
}

// ExtraRoots returns the CA certificates that the route trusts beside the system's, as PEM.
func (r *Route) ExtraRoots() string {
	return r.roots
}

// Close ends every connection of the route, in use or not, and refuses new ones.
func (r *Route) Close() {
	r.close()
}

// RoundTrip sends a request. Its error is a *fact.Problem with a remedy.
func (r *Route) RoundTrip(req *http.Request) (*http.Response, error) {
	if r.proxy.Unknown {
		return nil, fact.Fail(fact.Proxy, "the proxy file is bad, so no request is sent").
			WithRemedy("Correct the proxy file. The log names the line.")
	}
	proxy := r.proxyFor(req.URL)
	resp, err := r.transport().RoundTrip(req)
	if err != nil {
		return nil, diagnoseRoute(req.URL.Host, proxy, err)
	}
	// Plain HTTP opens no tunnel, so the proxy's demand arrives as the reply.
	if proxy != nil && req.URL.Scheme == "http" && resp.StatusCode == http.StatusProxyAuthRequired {
		resp.Body.Close()
		return nil, checkProxyStatus(proxy, req.URL.Host, resp)
	}
	return resp, nil
}

// closing makes dial's connections end with the route.
func (r *Route) closing(dial Dialer) Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if r.open.Err() != nil {
			return nil, net.ErrClosed
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return routedConn{conn, context.AfterFunc(r.open, func() { conn.Close() })}, nil
	}
}

type routedConn struct {
	net.Conn
	release func() bool
}

func (c routedConn) Close() error {
	c.release()
	return c.Conn.Close()
}
