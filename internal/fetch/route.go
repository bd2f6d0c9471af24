package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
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
	proxy     Proxy
	roots     string
	host      provider.Host
	proxyFor  func(*url.URL) (*url.URL, error)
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

func newRoute(open context.Context, closeAll context.CancelFunc, proxy Proxy, extraRoots string, host provider.Host) *Route {
	r := &Route{
		proxy: proxy, roots: extraRoots, host: host, open: open, close: closeAll,
		proxyFor: (&httpproxy.Config{HTTPProxy: proxy.HTTP, HTTPSProxy: proxy.HTTPS, NoProxy: proxy.NoProxy}).ProxyFunc(),
	}
	// Loading the system's roots takes longer than all the rest of a start,
	// and most nodes never need them.
	r.transport = sync.OnceValue(func() http.RoundTripper {
		transport := NewTransport(host.Dial)
		transport.DialContext = r.closing(transport.DialContext)
		transport.Proxy = func(req *http.Request) (*url.URL, error) { return r.proxyFor(req.URL) }
		transport.OnProxyConnectResponse = func(_ context.Context, proxy *url.URL, req *http.Request, resp *http.Response) error {
			return checkProxyStatus(proxy, req.Host, resp.StatusCode)
		}
		// Go would agree on HTTP/2 with a proxy that offers it, and then speak HTTP/1.1.
		transport.ForceAttemptHTTP2 = !strings.HasPrefix(proxy.HTTPS, "https:") && !strings.HasPrefix(proxy.HTTP, "https:")
		if extraRoots != "" {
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

// Close ends every connection of the route, in use or not, and refuses new ones.
func (r *Route) Close() {
	r.close()
}

// RoundTrip sends a request. Its error is a *fact.Problem with a remedy.
func (r *Route) RoundTrip(req *http.Request) (*http.Response, error) {
	if r.proxy.Unknown {
		return nil, fact.Fail(fact.Proxy, "the proxy file is bad, so no request is sent").WithRemedy("Correct the proxy file. The log names the line.")
	}
	proxy, _ := r.proxyFor(req.URL) // fails only in a CGI program
	resp, err := r.transport().RoundTrip(req)
	if err != nil {
		return nil, diagnoseRoute(req.URL.Host, proxy, err)
	}
	// Plain HTTP opens no tunnel, so the proxy's demand arrives as the reply.
	if proxy != nil && req.URL.Scheme == "http" && resp.StatusCode == http.StatusProxyAuthRequired {
		resp.Body.Close()
		return nil, checkProxyStatus(proxy, req.URL.Host, resp.StatusCode)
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

func checkProxyStatus(proxy *url.URL, target string, status int) error {
	switch status {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired, http.StatusUnauthorized: // tinyproxy says 401 to a wrong password
		return fact.Fail(fact.Proxy, "the proxy %s wants a valid user name and password (HTTP %d)", redact(proxy), status).
			WithRemedy("Put them in the proxy's URL, as http://user:password@host:port, with special characters percent-encoded.")
	default:
		return fact.Fail(fact.Proxy, "the proxy %s refused to connect to %s (HTTP %d)", redact(proxy), target, status).
			WithRemedy("Have the proxy's owner allow this host, or list it in NO_PROXY if it is to be reached directly.")
	}
}

func diagnoseRoute(host string, proxy *url.URL, err error) *fact.Problem {
	const trust = "Add the private CA, or that of a proxy which inspects TLS, with --tls.ca-file."
	if opErr, ok := errors.AsType[*net.OpError](err); ok && proxy != nil && (opErr.Op == "proxyconnect" || opErr.Op == "socks connect") {
		p := Diagnose("the proxy "+redact(proxy), opErr.Err)
		if p.Reason == fact.TLS {
			return p.WithRemedy("Add the proxy's CA with --tls.ca-file, or write http:// if it does not speak TLS.")
		}
		return fact.Fail(fact.Proxy, "%s", p.Cause).WithRemedy("Check the proxy's host and port, and that this node may connect to it.")
	}
	if proxy != nil {
		host += " (through the proxy " + redact(proxy) + ")"
	}
	switch p := Diagnose(host, err); {
	case p.Remedy != "":
		return p
	case p.Reason == fact.TLS:
		return p.WithRemedy(trust)
	case proxy != nil:
		return p.WithRemedy("Check that the proxy is up and can reach this host.")
	default:
		return p.WithRemedy("Check DNS and the firewall. If this site needs a proxy, set HTTPS_PROXY or --proxy.file.")
	}
}
