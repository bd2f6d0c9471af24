package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"

	"golang.org/x/net/http2"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// CheckStatus returns the problem that an HTTP status stands for, or nil for 2xx.
func CheckStatus(request string, status int) error {
	var reason fact.Reason
	switch {
	case status/100 == 2:
		return nil
	case status == http.StatusNotFound: // no such value
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		reason = fact.Denied
	case status == http.StatusTooManyRequests:
		reason = fact.Throttled
	case status == http.StatusGone, status >= 500: // Azure's IMDS says 410 while it updates
		reason = fact.ServerError
	default:
		reason = fact.BadReply
	}
	return &fact.Problem{Reason: reason, Status: status, Cause: fmt.Sprintf("%s was answered with HTTP %d", request, status)}
}

// Diagnose names the failure of a request to host that got no whole answer.
func Diagnose(host string, err error) *fact.Problem {
	if p, ok := errors.AsType[*fact.Problem](err); ok {
		return p
	}
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fact.Fail(fact.TLS, "the certificate of %s %s", host, certificateFault(certErr))
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fact.Fail(fact.TLS, "%s does not speak TLS", host)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return fact.Fail(fact.Unreachable, "%s is unreachable: the name does not resolve", host)
	}
	netErr, isNetErr := errors.AsType[net.Error](err)
	if isNetErr && netErr.Timeout() || errors.Is(err, context.Canceled) {
		return fact.Fail(fact.Timeout, "the request to %s timed out", host)
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok && opErr.Op == "remote error" {
		return fact.Fail(fact.TLS, "%s refused the TLS handshake", host)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fact.Fail(fact.Unreachable, "%s is unreachable: %s", host, errno)
	}
	_, isReset := errors.AsType[http2.StreamError](err)
	if isNetErr || isReset || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fact.Fail(fact.Unreachable, "%s is unreachable: the connection ended before an answer", host)
	}
	return fact.Fail(fact.BadReply, "the exchange with %s was not valid HTTP", host)
}

func certificateFault(err error) string {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "is for another name"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "has expired, or this machine's clock is wrong"
	}
	return "is not trusted"
}
