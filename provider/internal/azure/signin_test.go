package azure_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

// unnamedAKS is a node whose cluster only Resource Manager can name.
func unnamedAKS(accept func(url.Values) bool) (fake.Azure, fake.Machine) {
	vm := fake.VM()
	vm.Identity = "https://management.core.windows.net/"
	public := fake.Azure{
		Login: "login.microsoftonline.com", ResourceManager: "management.azure.com", Audience: vm.Identity, VM: vm, ManagedBy: "Storefront", Accept: accept,
	}
	m := vm.AKS()
	m.Hosts = public.Hosts()
	return public, m
}

func TestASlowManagedIdentityToken(t *testing.T) {
	_, m := unnamedAKS(nil)
	usual := m.Metadata
	m.Metadata = fake.Except("/metadata/identity/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(1200 * time.Millisecond) // longer than --metadata.timeout
		usual.ServeHTTP(w, r)
	}), usual)
	n := harness.New(t, m)
	harness.WantField(t, n.Detect(n.Trust()), fact.Cluster, "Storefront", fact.CloudAPI)
}

func TestSendingTheCertificateChain(t *testing.T) {
	p := newServicePrincipal(t)
	_, m := unnamedAKS(func(form url.Values) bool {
		header, _, _ := strings.Cut(form.Get("client_assertion"), ".")
		decoded, _ := base64.RawURLEncoding.DecodeString(header)
		return strings.Contains(string(decoded), `"x5c"`)
	})
	for value, want := range map[string]string{"True": "Storefront", "1": "Storefront", "": ""} {
		n := harness.New(t, m.With(fake.Labels{"AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "client", "AZURE_CLIENT_SEND_CERTIFICATE_CHAIN": value}))
		n.Env["AZURE_CLIENT_CERTIFICATE_PATH"] = n.Write("client.pem", fake.KeyPEM(p.key)+fake.CertificatePEM(p.certificate))
		if got := n.Detect(n.Trust()).Fields[fact.Cluster].Value; got != want {
			t.Errorf("with %q the cluster is %q, want %q", value, got, want)
		}
	}
}

func TestIdentityBinding(t *testing.T) {
	public, m := unnamedAKS(func(form url.Values) bool { return form.Get("client_assertion") == fake.Secret })
	login := m.Hosts[public.Login]
	delete(m.Hosts, public.Login)
	m.Hosts["tokens.cluster.example"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS.ServerName == "binding.example" {
			r.Host = public.Login
			login.ServeHTTP(w, r)
		}
	})
	n := harness.New(t, m.With(fake.Labels{
		"AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "client",
		"AZURE_KUBERNETES_TOKEN_PROXY": "https://tokens.cluster.example", "AZURE_KUBERNETES_SNI_NAME": "binding.example",
	}))
	n.Env["AZURE_FEDERATED_TOKEN_FILE"], n.Env["AZURE_KUBERNETES_CA_FILE"] = n.Write("federated", fake.Secret), n.Path("ca.pem")
	proxy := n.AddProxy("http://proxy.example:1", &fake.Proxy{})
	n.Env["HTTPS_PROXY"] = "proxy.example:1"
	harness.WantField(t, n.Detect(n.Trust()), fact.Cluster, "Storefront", fact.CloudAPI)
	if got := fmt.Sprint(proxy.Targets()); got != "[management.azure.com:443]" {
		t.Errorf("the proxy saw %s, want only Resource Manager", got)
	}
}
