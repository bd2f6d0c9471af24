package platform

import (
	"encoding/base64"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func FuzzToken(f *testing.F) {
	f.Add(`{"iss":"https://oidc.eks.eu-west-1.amazonaws.com/id/1","kubernetes.io":{"node":{"name":"n"}}}`)
	f.Add(`{"kubernetes.io":{"node":{"name":"\u0000"}}}`)
	f.Add("a.b.c")
	f.Fuzz(func(t *testing.T, text string) {
		for _, token := range []string{text, "e30." + base64.RawURLEncoding.EncodeToString([]byte(text)) + ".signature\n"} {
			got, err := parseToken(token)
			if err != nil && got != (Token{}) || fact.CheckValue(got.NodeName) != nil {
				t.Errorf("%q gives %+v, %v", token, got, err)
			}
		}
	})
}
