package config

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
)

// readRoots returns the certificates of a PEM file, without whatever else it holds.
func readRoots(path string) (string, error) {
	text, err := ReadText(path)
	if err != nil {
		return "", err
	}
	const begin = "-----BEGIN CERTIFICATE-----"
	var roots []byte
	usable := false
	// Block by block, since pem.Decode passes over a damaged one in silence.
	parts := bytes.Split(text, []byte(begin))
	offset := len(parts[0])
	for _, part := range parts[1:] {
		block, _ := pem.Decode(append([]byte(begin), part...))
		if block == nil || block.Type != "CERTIFICATE" {
			return "", fmt.Errorf("%s: line %d: the certificate is damaged or cut short", path, LineAt(text, offset))
		}
		root := pem.EncodeToMemory(block)
		roots = append(roots, root...)
		// One is proof enough. The rest are parsed when a request first needs them.
		usable = usable || x509.NewCertPool().AppendCertsFromPEM(root)
		offset += len(begin) + len(part)
	}
	if !usable {
		return "", fmt.Errorf("%s: holds no certificate in PEM form, which starts with %s", path, begin)
	}
	return string(roots), nil
}
