package builtin_test

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/gcp"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

func TestMain(m *testing.M) {
	fake.Isolate()
	os.Exit(m.Run())
}

func clouds(t testing.TB) []cloud.Cloud {
	all, err := builtin.Clouds(azure.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// ask hands each request to service in memory, so none is ever sent.
func ask(ctx context.Context, c cloud.Cloud, env map[string]string, service http.Handler) (evidence.Answer, error) {
	client := fetch.Client{Transport: fake.InMemory{Handler: service}, Method: fact.ViaMetadata, Calls: &fetch.Calls{}}
	return c.Ask(ctx, &evidence.Evidence{Getenv: func(name string) string { return env[name] }}, fetch.NewSession(client, nil))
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
			if matched := answer != (evidence.Answer{}); matched != (name == c.Name) || matched != (err == nil) {
				t.Errorf("%s's probe of %s gives %+v, %v", c.Name, name, answer, err)
			}
		}
	}
}

func TestDefaultAddresses(t *testing.T) {
	firstHost := func(c cloud.Cloud, env map[string]string) (host string) {
		_, _ = ask(t.Context(), c, env, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { host = cmp.Or(host, r.Host) }))
		return host
	}
	special := map[string]string{
		"alibaba": "100.100.100.200", "tencent": "metadata.tencentyun.com", "ibm": "api.metadata.cloud.ibm.com", "scaleway": "169.254.42.42",
	}
	documented, err := os.ReadFile("../../docs/providers.md")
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
		cloud                 cloud.Cloud
		variable, value, want string
	}{
		{aws.Cloud(), "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ipv6", "[fd00:ec2::254]"},
		{aws.Cloud(), "AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://imds.example:81", "imds.example:81"},
		{gcp.Cloud(), "GCE_METADATA_HOST", "gce.example:82", "gce.example:82"},
	} {
		if got := firstHost(c.cloud, map[string]string{c.variable: c.value}); got != c.want {
			t.Errorf("with %s, %s is asked, want %s", c.variable, got, c.want)
		}
	}
}
