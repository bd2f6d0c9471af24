package fetch

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Dialer opens connections.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// NewTransport returns a transport that uses no proxy. A nil dial is the system's.
//
// It keeps no connection: requests are minutes apart, an idle connection from
// every node would burden the API server, and a kept HTTP/2 tunnel would
// outlive a change of proxy.
func NewTransport(dial Dialer) *http.Transport {
	if dial == nil {
		// Short enough that a proxy which drops packets is named as the cause
		// before the detection's own deadline hides it.
		dial = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	}
	return &http.Transport{
		DialContext:            dial,
		DisableKeepAlives:      true,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		// For an HTTP/2 connection whose request was cancelled during the handshake.
		// It is pooled all the same, and no request will ever come to close it.
		IdleConnTimeout: 3 * time.Second,
	}
}

// OrHostTransport returns t, unless the host has a replacement for the network.
func OrHostTransport(t *http.Transport, host provider.Host) http.RoundTripper {
	if host.Transport != nil {
		return host.Transport
	}
	return t
}
