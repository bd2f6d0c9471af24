package builtin_test

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func TestMain(m *testing.M) { harness.Main(m) }

func clouds(t testing.TB) []platform.Cloud {
	all, err := builtin.Clouds(azure.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// ask hands each request to service in memory, so none is ever sent.
func ask(ctx context.Context, c platform.Cloud, env map[string]string, service http.Handler) (platform.Answer, error) {
	client := fetch.Client{Transport: fake.InMemory{Handler: service}, Method: fact.ViaMetadata, Calls: &fetch.Calls{}}
	return c.Ask(ctx, &platform.Evidence{Getenv: func(name string) string { return env[name] }}, fetch.NewSession(client, nil))
}

func TestNoCloudAcceptsAnothersReplies(t *testing.T) {
	machines := fake.Clouds()
	for _, c := range clouds(t) {
		if c.Ask == nil {
			continue
		}
		if _, ok := machines[c.Name]; !ok {
			t.Errorf("%s has no fake", c.Name)
		}
		for name, m := range machines {
			answer, err := ask(t.Context(), c, nil, m.Metadata)
			if matched := !answer.IsZero(); matched != (name == c.Name) || matched != (err == nil) {
				t.Errorf("%s's probe of %s gives %+v, %v", c.Name, name, answer, err)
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
	for _, c := range clouds(t) {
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
		{clouds(t)[0], "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ipv6", "[fd00:ec2::254]"},
		{clouds(t)[0], "AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://imds.example:81", "imds.example:81"},
		{clouds(t)[1], "GCE_METADATA_HOST", "gce.example:82", "gce.example:82"},
	} {
		if got := firstHost(c.cloud, map[string]string{c.variable: c.value}); got != c.want {
			t.Errorf("with %s, %s is asked, want %s", c.variable, got, c.want)
		}
	}
}

func TestAlertForUnnamedClustersListsTheManagedServices(t *testing.T) {
	rules := string(fake.Must(os.ReadFile("../../../examples/chart/files/rules.yml")))
	var managed []string
	for _, d := range builtin.Distributions() {
		if d.Managed {
			managed = append(managed, d.Name)
		}
	}
	if want := `provider=~"` + strings.Join(managed, "|") + `"`; !strings.Contains(rules, want) {
		t.Errorf("the rules lack %s", want)
	}
}

func TestChartGrantsEveryObject(t *testing.T) {
	manifests := string(fake.Must(os.ReadFile("../../../examples/kubernetes/manifests.yaml")))
	for _, d := range builtin.Distributions() {
		if d.Object != nil && !regexp.MustCompile(`resourceNames: \[[^]]*\b`+d.Object.Ref.Name+`\b`).MatchString(manifests) {
			t.Errorf("%s reads %s, which the chart does not grant", d.Name, d.Object.Ref)
		}
	}
}
