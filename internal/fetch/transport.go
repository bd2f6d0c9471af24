package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Dialer opens connections.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// NewTransport returns a transport that uses no proxy. A nil dial is the system's.
//
// It keeps no connection: requests are minutes apart, an idle connection from
// every node would burden the API server, and a kept tunnel would outlive a
// change of proxy. So HTTP/2 would gain nothing, and is not offered.
func NewTransport(dial Dialer) *http.Transport {
	if dial == nil {
		// Short enough that a proxy which drops packets is named as the cause
		// before the detection's own deadline hides it.
		dial = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	}
	return &http.Transport{
		DialContext:            dial,
		DisableKeepAlives:      true,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
	}
}

// WithIPv6Fallback returns a dialer that connects to ipv6 in place of a link-local
// IPv4 address to which there is no route. If that fails too, the first error stands.
func WithIPv6Fallback(dial Dialer, ipv6 string) Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		target, _ := netip.ParseAddrPort(address)
		if ipv6 == "" || !isNoRoute(err) || !target.Addr().Is4() || !target.Addr().IsLinkLocalUnicast() {
			return conn, err
		}
		conn, ipv6Err := dial(ctx, network, net.JoinHostPort(ipv6, strconv.Itoa(int(target.Port()))))
		if ipv6Err == nil {
			return conn, nil
		}
		return nil, err
	}
}

func isNoRoute(err error) bool {
	const windowsNoNetwork, windowsNoHost = 10051, 10065
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{
		syscall.ENETUNREACH, syscall.EHOSTUNREACH, syscall.EADDRNOTAVAIL,
		syscall.EAFNOSUPPORT, windowsNoNetwork, windowsNoHost,
	}, errno)
}

// OrHostTransport returns t, unless the host has a replacement for the network.
func OrHostTransport(t *http.Transport, host provider.Host) http.RoundTripper {
	if host.Transport != nil {
		return host.Transport
	}
	return t
}
