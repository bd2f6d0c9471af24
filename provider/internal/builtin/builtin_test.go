package builtin_test

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func TestMain(m *testing.M) { harness.Main(m) }

// ask hands each request to service in memory, so none is ever sent.
func ask(ctx context.Context, c platform.Cloud, env map[string]string, service http.Handler) (platform.Answer, error) {
	client := fetch.Client{Transport: fake.InMemory{Handler: service}, Method: fact.ViaMetadata, Calls: &fetch.Calls{}}
	return c.Ask(ctx, &platform.Evidence{Getenv: func(name string) string { return env[name] }}, fetch.NewSession(client, nil))
}

func TestNoCloudAcceptsAnothersReplies(t *testing.T) {
	machines := fake.Clouds()
	for _, c := range builtin.Clouds() {
		if c.Ask == nil {
			continue
		}
		if _, ok := machines[c.Name]; !ok {
			t.Errorf("%s has no fake", c.Name)
		}
		for name, m := range machines {
			answer, err := ask(t.Context(), c, nil, m.Metadata)
			own := name == c.Name || cloudNamed(name).Base == c.Name
			if matched := !answer.IsZero(); (own || !c.AskOnlyIfNamed) && (matched != own || matched != (err == nil)) {
				t.Errorf("%s's probe of %s gives %+v, %v", c.Name, name, answer, err)
			}
		}
	}
}

func cloudNamed(name string) platform.Cloud {
	all := builtin.Clouds()
	return all[slices.IndexFunc(all, func(c platform.Cloud) bool { return c.Name == name })]
}

func TestProbingWithoutFirmware(t *testing.T) {
	for name, m := range fake.Clouds() {
		m.DMI, m.Args = nil, nil
		if c := cloudNamed(name); c.AskOnlyIfNamed {
			name = c.Base
		}
		harness.WantPlace(t, harness.New(t, m).Detect(), cmp.Or(name, "generic"), name)
	}
}

// The order of the list may decide only where one platform is built on another.
func TestNoMarkerTakesAnothersMachine(t *testing.T) {
	builtOn := map[string][]string{
		"docker-desktop": {"kind"}, "rancher-desktop": {"k3s"}, "k3d": {"k3s"}, "aks-edge": {"k3s"}, "civo-k8s": {"k3s"},
		"gdc": {"gke"}, "aks": {"aks-engine"}, "azure-functions": {"app-service"},
	}
	for name, m := range fake.Platforms() {
		golden := string(fake.Must(os.ReadFile("testdata/" + name + ".prom")))
		label := func(name string) string {
			return regexp.MustCompile(`_info{.*\b` + name + `="([^"]*)"`).FindStringSubmatch(golden)[1]
		}
		e := &platform.Evidence{NodeName: m.Name, Token: platform.Token{Issuer: m.Issuer}, Cloud: label("cloud"), Getenv: func(name string) string { return m.Env[name] }}
		if n := m.Node; n != nil {
			e.Node = platform.Node{Labels: n.Labels, Annotations: n.Annotations, ProviderID: n.ProviderID, OSImage: n.OSImage, KubeletVersion: n.Kubelet}
		}
		provider := label("provider")
		for _, d := range builtin.Distributions() {
			if match := d.Marker(e); match.Found() && d.Name != provider && !slices.Contains(builtOn[provider], d.Name) {
				t.Errorf("%s would take %s, because %s", d.Name, name, match.Why)
			}
		}
	}
}

func TestDefaultAddresses(t *testing.T) {
	firstHost := func(c platform.Cloud, env map[string]string) (host string) {
		_, _ = ask(t.Context(), c, env, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { host = cmp.Or(host, r.Host) }))
		return host
	}
	special := map[string]string{
		"alibaba": "100.100.100.200", "tencent": "metadata.tencentyun.com", "ibm": "api.metadata.cloud.ibm.com", "scaleway": "169.254.42.42",
	}
	documented, err := os.ReadFile("../../../docs/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range builtin.Clouds() {
		if c.Ask == nil {
			continue
		}
		if got, want := firstHost(c, nil), cmp.Or(special[c.Name], "169.254.169.254"); got != want || !strings.Contains(string(documented), got) {
			t.Errorf("%s asks %s, want %s, and that in the docs", c.Name, got, want)
		}
	}
	for _, c := range []struct {
		cloud                 platform.Cloud
		variable, value, want string
	}{
		{cloudNamed("aws"), "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ipv6", "[fd00:ec2::254]"},
		{cloudNamed("aws"), "AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://imds.example:81", "imds.example:81"},
		{cloudNamed("gcp"), "GCE_METADATA_HOST", "gce.example:82", "gce.example:82"},
	} {
		if got := firstHost(c.cloud, map[string]string{c.variable: c.value}); got != c.want {
			t.Errorf("with %s, %s is asked, want %s", c.variable, got, c.want)
		}
	}
}
