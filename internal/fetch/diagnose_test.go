package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"strings"
	"testing"
	"time"
)

func TestCertificateFaultsAreToldApart(t *testing.T) {
	dated := func(from, to int) error {
		date := func(year int) time.Time { return time.Date(year, 1, 2, 3, 4, 0, 0, time.UTC) }
		return x509.CertificateInvalidError{Reason: x509.Expired, Cert: &x509.Certificate{NotBefore: date(from), NotAfter: date(to)}}
	}
	presented := &x509.Certificate{DNSNames: []string{"login.hotel.example"}, Issuer: pkix.Name{CommonName: "Site CA"}}
	for name, c := range map[string]struct {
		err           error
		cause, remedy string
	}{
		"not yet valid": {dated(2200, 2201), "not yet valid: it is valid from 2200-01-02 03:04 UTC to 2201-01-02 03:04 UTC, and this machine's clock says 2", "battery"},
		"expired":       {dated(2001, 2002), "has expired", "renew"},
		"another name":  {x509.HostnameError{Certificate: presented}, `"login.hotel.example"`, "captive portal"},
		"not trusted":   {x509.UnknownAuthorityError{}, `"CN=Site CA", with the SHA-256 fingerprint E3:B0:C4:42`, "ca.configMapName"},
	} {
		p := diagnoseRoute("a.example", nil, &tls.CertificateVerificationError{UnverifiedCertificates: []*x509.Certificate{presented}, Err: c.err})
		if !strings.Contains(p.Cause, c.cause) || !strings.Contains(p.Remedy, c.remedy) {
			t.Errorf("%s: got %+v, want %q and %q", name, p, c.cause, c.remedy)
		}
	}
}

func TestNoProxyItemsThatCanMatch(t *testing.T) {
	for want, items := range map[bool]string{
		true:  "* a.example .a.example *.a.example a.example:443 10.0.0.1 10.0.0.0/8 ::1 [::1]:443 fd00::/8 localhost",
		false: "10.* 10.0 10.0.0. 10.0.0.0/33 *a.example <local> https://a.example a.example/path",
	} {
		for item := range strings.FieldsSeq(items) {
			if got := CanMatch(item); got != want {
				t.Errorf("CanMatch(%q) = %t, want %t", item, got, want)
			}
		}
	}
}
