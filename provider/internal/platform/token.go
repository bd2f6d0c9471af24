package platform

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Token is the two claims of a service account token that say where it was
// issued. The token itself is a secret and is not kept.
type Token struct {
	Issuer   string
	NodeName string
}

// ReadToken reads the token in a service account's directory. Its signature is
// not checked: the kubelet put it there.
func ReadToken(serviceAccount fs.FS) (Token, error) {
	data, err := readSmallFile(serviceAccount, "token")
	if errors.Is(err, fs.ErrNotExist) {
		return Token{}, fact.Absent("there is no service account token")
	}
	if err != nil {
		return Token{}, fact.Fail(fact.Denied, "the service account token cannot be read").
			WithRemedy("Let the exporter's user read the files under --path.serviceaccount.")
	}
	return parseToken(string(data))
}

func parseToken(text string) (Token, error) {
	var claims struct {
		Issuer     string `json:"iss"`
		Kubernetes struct {
			Node struct {
				Name string `json:"name"`
			} `json:"node"`
		} `json:"kubernetes.io"`
	}
	if parts := strings.Split(text, "."); len(parts) == 3 {
		payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		if err == nil && json.Unmarshal(payload, &claims) == nil &&
			fact.CheckValue(claims.Kubernetes.Node.Name) == nil {
			return Token{Issuer: claims.Issuer, NodeName: claims.Kubernetes.Node.Name}, nil
		}
	}
	return Token{}, fact.Fail(fact.BadReply, "the service account token is not a valid JSON web token").
		WithRemedy("Check that --path.serviceaccount is the pod's service account mount.")
}

// Items lists the claims that have a value.
func (t Token) Items() []fact.EvidenceItem {
	return appendItem(appendItem(nil, fact.Token, "issuer", t.Issuer), fact.Token, "node", t.NodeName)
}
