package auto_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func TestMain(m *testing.M) {
	fake.Isolate()
	os.Exit(m.Run())
}

func on(t *testing.T, platform string) []auto.Option {
	w := fake.StartFor(t, fake.Platforms()[platform])
	for name, value := range w.Env {
		t.Setenv(name, value)
	}
	options := []auto.Option{
		auto.WithMetadataEndpoint("http://" + w.PlainAddress), auto.WithDialer(w.Dial), auto.WithCAFile(w.Path("ca.pem")),
		auto.WithSysfs(w.Path("sys")), auto.WithServiceAccount(w.Path("serviceaccount")),
	}
	if w.AzureJSON != "" {
		options = append(options, auto.WithAzureConfigFile(w.Path("azure.json")))
	}
	return options
}

func describe(t *testing.T, options ...auto.Option) string {
	p, err := auto.DetectProvider(t.Context(), options...)
	if err != nil {
		return err.Error()
	}
	words := []string{p.Name() + "/" + p.Cloud()}
	for _, method := range []func(context.Context) (string, error){p.ClusterName, p.Region, p.AvailabilityZone, p.InstanceType, p.AccountID} {
		value, err := method(t.Context())
		if errors.Is(err, provider.ErrNotAvailable) {
			value = "-"
		}
		words = append(words, value)
	}
	return strings.Join(words, " ")
}

func TestDetectProvider(t *testing.T) {
	var registry provider.Registry
	if err := registry.Register("Rack", provider.DetectorFunc(func(context.Context) (provider.Provider, error) { return nil, provider.ErrNotDetected })); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		platform, variable string
		option             auto.Option
		want               string
	}{
		{"eks-api", "", nil, "eks/aws Payments eu-west-1 eu-west-1b m7g.large 012345678901"},
		{"eks-api", "", auto.WithoutCloudAPI(), "eks/aws - eu-west-1"},
		{"eks-api", "CLUSTER_NAME=mine", auto.WithRegistry(&registry), "eks/aws mine eu-west-1"},
		{"aks-engine", "", nil, "aks-engine/azure-stack-hub - plant1 - Standard_DS2_v2"},
		{"generic", "", auto.WithRegistry(nil), "generic/ unknown unknown - - -"},
		{"generic", "CLOUD_PROVIDER=Kind", nil, "kind/ kind local - - -"},
		{"generic", "CLOUD_PROVIDER=rack", auto.WithRegistry(&registry), "Rack/ - - - - -"},
		{"generic", "CLOUD_PROVIDER=ekz", nil, `CLOUD_PROVIDER names no known provider or cloud ("ekz")`},
		{"generic", "", auto.WithMetadataEndpoint("nonsense"), "metadata endpoint: want a URL"},
		{"generic", "", auto.WithKubeconfig("missing"), "missing: no such file"},
	} {
		t.Run(c.want, func(t *testing.T) {
			options := on(t, c.platform)
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			if c.option != nil {
				options = append(options, c.option)
			}
			if got := describe(t, options...); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestCollectorGetsSourcesAndNoPlaceholders(t *testing.T) {
	for platform, want := range map[string]string{"generic": `cluster="",instance_type=""`, "eks-api": `field="cluster",source="cloud_api"`} {
		t.Run(platform, func(t *testing.T) {
			detector, err := auto.NewDetector(on(t, platform)...)
			if err != nil {
				t.Fatal(err)
			}
			wrapped := provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
				p, err := detector.Detect(ctx)
				return struct{ provider.Provider }{p}, err
			})
			for i, d := range []provider.Detector{detector, wrapped} {
				c := collector.New(d)
				text, err := testutil.CollectAndFormat(c, expfmt.TypeTextPlain, "cloud_provider_info", "cloud_provider_source_info")
				if c.Close(); err != nil || bytes.Contains(text, []byte("unknown")) || i == 0 && !bytes.Contains(text, []byte(want)) {
					t.Errorf("got %v:\n%s", err, text)
				}
			}
		})
	}
}
