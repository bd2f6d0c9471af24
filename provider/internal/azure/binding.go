package azure

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const tokenProxyVariable = "AZURE_KUBERNETES_TOKEN_PROXY"

// identityBinding returns the client that signs in through the cluster, as AKS's identity bindings need.
//
// It does what azidentity's EnableAzureProxy does. That option would put a transport of its own in
// place of ours, which has no limit on a reply, and would send this request to the proxy in HTTPS_PROXY.
func identityBinding(q platform.Query) (fetch.Doer, error) {
	env := q.Evidence.Env
	unusable := fact.Fail(fact.Denied, "the settings of the identity binding cannot be used").
		WithRemedy("Check " + tokenProxyVariable + ", and AZURE_KUBERNETES_CA_FILE or AZURE_KUBERNETES_CA_DATA.")
	base, err := url.Parse(env(tokenProxyVariable))
	if err != nil || !validEndpoint(base.String()) {
		return nil, unusable
	}

	settings := &tls.Config{ServerName: env("AZURE_KUBERNETES_SNI_NAME")}
	roots, file := []byte(env("AZURE_KUBERNETES_CA_DATA")), env("AZURE_KUBERNETES_CA_FILE")
	if file != "" {
		roots, _ = config.ReadText(file) // without it there is no certificate below
	}
	if file != "" || len(roots) > 0 {
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(roots) {
			return nil, unusable
		}
	}
	client := q.LocalWithTLS(settings)
	return fetch.DoerFunc(func(req *http.Request) (*http.Response, error) {
		return client.Do(fetch.Redirect(req, base))
	}), nil
}
