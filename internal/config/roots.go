package config

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var indentation = fact.NewPattern(`(?m)^[ \t]+`)

const beginCertificate = "-----BEGIN CERTIFICATE-----"

// readRoots returns the certificates of a PEM or DER file as PEM, without
// whatever else the file holds. One that cannot be parsed is skipped. An empty file has none.
func readRoots(path string, warn warner) (string, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return "", err
	}
	certificates, err := x509.ParseCertificates(data)
	damaged := 0
	if err != nil {
		text, err := ReadText(path)
		if err != nil {
			return "", err
		}
		if len(bytes.TrimSpace(text)) == 0 {
			return "", nil
		}
		// Block by block, since pem.Decode skips a damaged one without saying so.
		for i, part := range bytes.Split(indentation.Regexp().ReplaceAll(text, nil), []byte(beginCertificate))[1:] {
			if certificate := parsePEM(append([]byte(beginCertificate), part...)); certificate != nil {
				certificates = append(certificates, certificate)
			} else {
				damaged++
				warn("%s: certificate %d is damaged or cut short, and is skipped", path, i+1)
			}
		}
	}
	switch {
	case len(certificates) == 0 && damaged > 0:
		return "", fmt.Errorf("%s: certificate 1 is damaged or cut short, and the file has no good one", path)
	case len(certificates) == 0 && len(data) > 0:
		return "", fmt.Errorf("%s: holds no certificate: want DER, or PEM that starts with %s", path, beginCertificate)
	}
	var roots []byte
	for _, certificate := range certificates {
		roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return string(roots), nil
}

func parsePEM(text []byte) *x509.Certificate {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "CERTIFICATE" {
		return nil
	}
	certificate, _ := x509.ParseCertificate(block.Bytes) // nil with an error
	return certificate
}
