package fake

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// CA is a private certificate authority.
type CA struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewCA returns an authority that nothing trusts yet.
func NewCA() *CA {
	ca := &CA{key: Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	ca.certificate = ca.Sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "simulated CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, ca.key.Public())
	return ca
}

// Sign issues a certificate that is valid for a week.
func (ca *CA) Sign(template *x509.Certificate, key crypto.PublicKey) *x509.Certificate {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 0, 7)
	return Must(x509.ParseCertificate(Must(x509.CreateCertificate(rand.Reader, template, cmp.Or(ca.certificate, template), key, ca.key))))
}

// PEM returns the authority's own certificate.
func (ca *CA) PEM() string {
	return CertificatePEM(ca.certificate)
}

// Issue returns a server's certificate for a host name and for 127.0.0.1.
func (ca *CA) Issue(host string) *tls.Certificate {
	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	leaf := ca.Sign(&x509.Certificate{DNSNames: []string{cmp.Or(host, "localhost")}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, key.Public())
	return &tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key, Leaf: leaf}
}

// TLSConfig returns a server's configuration that answers to any name.
func (ca *CA) TLSConfig() *tls.Config {
	return &tls.Config{
		Certificates:   []tls.Certificate{*ca.Issue("")}, // for a client that names no host
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return ca.Issue(hello.ServerName), nil },
	}
}

// CertificatePEM encodes a certificate.
func CertificatePEM(certificate *x509.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
}

// KeyPEM encodes a private key.
func KeyPEM(key crypto.PrivateKey) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Must(x509.MarshalPKCS8PrivateKey(key))}))
}

// Must is for errors that only a broken machine gives, and that end a test, the
// benchmark or the demo in any case.
func Must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
