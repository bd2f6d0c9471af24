package azure

import (
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

type certificate struct {
	chain []*x509.Certificate
	key   crypto.PrivateKey
}

// readCertificate reads PFX or PEM. azidentity's own reader knows only PFX's
// old ciphers, which OpenSSL 3 and current Windows no longer write.
func readCertificate(path, password string) (*certificate, error) {
	data, err := config.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	key, leaf, issuers, err := pkcs12.DecodeChain(data, password)
	if err == nil {
		return &certificate{append([]*x509.Certificate{leaf}, issuers...), key}, nil
	}
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, fmt.Errorf("%s: the password is wrong", path)
	}
	text, err := config.ReadText(path)
	if err != nil {
		return nil, err
	}
	chain, key, err := azidentity.ParseCertificates(text, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: is neither PFX, nor PEM with a certificate and its unencrypted key", path)
	}
	return &certificate{chain, key}, nil
}
