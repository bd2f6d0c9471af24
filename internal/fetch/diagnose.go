package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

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
	return &fact.Problem{
		Reason: reason, Status: status, Cause: fmt.Sprintf("%s was answered with HTTP %d", request, status),
	}
}

// Diagnose names the failure of a request to host that got no whole answer.
func Diagnose(host string, err error) *fact.Problem {
	if p, ok := errors.AsType[*fact.Problem](err); ok {
		return p
	}
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return diagnoseCertificate(host, certErr).WithDetail(certErr)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fact.Fail(fact.TLS, "%s does not speak TLS", host)
	}
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return fact.Fail(fact.Unreachable, "%s is unreachable: the name does not resolve", host).WithDetail(dnsErr)
	}
	netErr, isNetErr := errors.AsType[net.Error](err)
	if isNetErr && netErr.Timeout() || errors.Is(err, context.Canceled) {
		return fact.Fail(fact.Timeout, "the request to %s timed out", host)
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok && opErr.Op == "remote error" {
		return fact.Fail(fact.TLS, "%s refused the TLS handshake", host).WithDetail(opErr)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fact.Fail(fact.Unreachable, "%s is unreachable: %s", host, errno)
	}
	if isNetErr || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fact.Fail(fact.Unreachable, "%s is unreachable: the connection ended before an answer", host)
	}
	return fact.Fail(fact.BadReply, "the exchange with %s was not valid HTTP", host)
}

// diagnoseCertificate gives no remedy for one that is not trusted, since the place for its CA depends on the caller.
func diagnoseCertificate(host string, err *tls.CertificateVerificationError) *fact.Problem {
	fail := func(format string, args ...any) *fact.Problem {
		return fact.Fail(fact.TLS, "the certificate of %s %s", host, fmt.Sprintf(format, args...))
	}
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		names := slices.Clone(wrong.Certificate.DNSNames)
		for _, ip := range wrong.Certificate.IPAddresses {
			names = append(names, ip.String())
		}
		return fail("is for another name: %.200q",
			cmp.Or(strings.Join(names, ", "), wrong.Certificate.Subject.CommonName)).
			WithRemedy("Check the host's name and DNS. A captive portal or a firewall may be answering in its place.")
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		const minutes = "2006-01-02 15:04 UTC"
		c, now := invalid.Cert, time.Now()
		dates := fmt.Sprintf("it is valid from %s to %s, and this machine's clock says %s",
			c.NotBefore.UTC().Format(minutes), c.NotAfter.UTC().Format(minutes), now.UTC().Format(minutes))
		if now.Before(c.NotBefore) {
			return fail("is not yet valid: %s", dates).
				WithRemedy("Set this machine's clock. If it falls behind at each start, replace its battery.")
		}
		return fail("has expired: %s", dates).
			WithRemedy("If this machine's clock is right, have the certificate's owner renew it.")
	}
	if len(err.UnverifiedCertificates) == 0 {
		return fail("is not trusted")
	}
	top := err.UnverifiedCertificates[len(err.UnverifiedCertificates)-1]
	return fail("is not trusted: the chain ends at a certificate issued by %.200q, with the SHA-256 fingerprint %s",
		top.Issuer.String(), strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(top.Raw)), " ", ":"))
}
