package auto_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func TestMain(m *testing.M) {
	fake.Isolate()
	os.Exit(m.Run())
}

func on(t *testing.T, platform string) []auto.Option {
	return in(t, fake.StartFor(t, fake.Platforms()[platform]))
}

func in(t *testing.T, w *fake.World) []auto.Option {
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
		{"eks-api", "CLUSTER_NAME=mine", auto.WithSettings(auto.Settings{ClusterName: "a", Region: "b", Zone: "c", InstanceType: "d", AccountID: "e"}), "eks/aws a b c d e"},
		{"gcp", "", auto.WithSettings(auto.Settings{CloudProvider: "K3s", MetadataProbe: "never"}), "k3s/gcp - - -"},
		{"vsphere", "", auto.WithSettings(auto.Settings{NodeName: "another"}), "generic/"},
		{"generic", "", auto.WithSettings(auto.Settings{MetadataProbe: "often"}), "MetadataProbe"},
		{"generic", "", auto.WithSettings(auto.Settings{MetadataTimeout: -1}), "a timeout is negative"},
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
	for platform, want := range map[string][2]string{ // as it is, and wrapped
		"generic": {`provider="generic",region=""`, `provider="generic",region=""`},
		"eks-api": {`field="cluster",source="cloud_api"`, `cluster="Payments",instance_type=""`},
	} {
		t.Run(platform, func(t *testing.T) {
			detector, err := auto.NewDetector(on(t, platform)...)
			if err != nil {
				t.Fatal(err)
			}
			wrapped := provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
				p, err := detector.Detect(ctx)
				return struct{ provider.Provider }{p}, err
			})
			for d, want := range map[*provider.Detector]string{&detector: want[0], new(provider.Detector(wrapped)): want[1]} {
				c := collector.New(*d)
				text := scrape(t, c)
				if c.Close(); strings.Contains(text, "unknown") || !strings.Contains(text, want) {
					t.Errorf("want %s in:\n%s", want, text)
				}
			}
		})
	}
}

func scrape(t *testing.T, c *collector.Collector) string {
	text, err := testutil.CollectAndFormat(c, expfmt.TypeTextPlain,
		"cloud_provider_info", "cloud_provider_source_info", "cloud_provider_detection_success", "cloud_provider_detections_total",
		"cloud_provider_notice_pending")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCollectorKeepsItsLabelsHoweverTheDetectorFails(t *testing.T) {
	for name, fail := range map[string]func(*fake.World) error{
		"it returns an error": func(*fake.World) error { return io.EOF },
		"it panics":           func(*fake.World) error { panic("broken") },
		"it detects anew in an outage": func(w *fake.World) error { //nolint:unparam // The type is the map's.
			w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
			w.Break(fake.KubernetesService, fake.Reply(http.StatusInternalServerError, ""))
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fake.StartFor(t, fake.Platforms()["openshift"])
			options := in(t, w)
			var calls atomic.Int32
			c := collector.New(provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
				if calls.Add(1) > 1 {
					if err := fail(w); err != nil {
						return nil, err
					}
				}
				return auto.DetectProvider(ctx, options...)
			}), collector.WithTTL(time.Second))
			defer c.Close()
			info := regexp.MustCompile(`cloud_provider_info{.*cluster="ocp-x7k2p".*}`).FindString(scrape(t, c))

			var text string
			fake.Eventually(t, "a failed detection", func() bool {
				text = scrape(t, c)
				return strings.Contains(text, "\ncloud_provider_detection_success 0")
			})
			if info == "" || !strings.Contains(text, info) || !strings.Contains(text, `detections_total{provider="openshift",success="true"} 1`) {
				t.Errorf("want %q, and the counter kept:\n%s", info, text)
			}
		})
	}
}

func TestRegistryErrorDoesNotFallThrough(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["gke"])
	answer := io.EOF
	var registry provider.Registry
	if err := registry.Register("rack", provider.DetectorFunc(func(context.Context) (provider.Provider, error) { return nil, answer })); err != nil {
		t.Fatal(err)
	}
	detector := fake.Must(auto.NewDetector(append(in(t, w), auto.WithRegistry(&registry))...))
	if p, err := detector.Detect(t.Context()); !errors.Is(err, io.EOF) || len(w.Requests("")) > 0 {
		t.Errorf("got %v and %v after %d requests", p, err, len(w.Requests("")))
	}

	answer = provider.ErrNotDetected
	if p, err := detector.Detect(t.Context()); err != nil || p.Name() != "gke" {
		t.Fatalf("got %v and %v", p, err)
	}
	answer = io.EOF
	c := collector.New(detector)
	defer c.Close()
	if text := scrape(t, c); !strings.Contains(text, `cluster="checkout"`) || !strings.Contains(text, "\ncloud_provider_detection_success 0") {
		t.Errorf("want the last result, as a failure:\n%s", text)
	}
}

func TestDetectorReadsAChangedFile(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["generic"])
	detector := fake.Must(auto.NewDetector(append(in(t, w), auto.WithSettings(auto.Settings{ConfigFile: w.Write("config.yml", "")}))...))
	for _, c := range [][2]string{{"region: a", "a"}, {"region: b", "b"}, {"regoin: c", "b"}} {
		w.Write("config.yml", c[0])
		if got, _ := fake.Must(detector.Detect(t.Context())).Region(t.Context()); got != c[1] {
			t.Errorf("with %q the region is %q", c[0], got)
		}
	}
}

func TestInstanceAlsoThroughAnotherProvider(t *testing.T) {
	p := fake.Must(auto.DetectProvider(t.Context(), append(on(t, "eks"), auto.WithSettings(auto.Settings{Tags: []string{"aws:eks:cluster-name"}}))...))
	want := provider.Instance{
		ID: "i-0a1b2c3d4e5f60718", CapacityType: "spot", NodePool: "general", ZoneID: "euw1-az2", ImageID: "ami-0c1f7b7e",
		Tags: map[string]string{"aws:eks:cluster-name": "Payments"},
	}
	if got := p.(provider.InstanceProvider).Instance(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}

	c := collector.New(provider.DetectorFunc(func(context.Context) (provider.Provider, error) {
		return struct{ provider.InstanceProvider }{p.(provider.InstanceProvider)}, nil
	}))
	defer c.Close()
	text := string(fake.Must(testutil.CollectAndFormat(c, expfmt.TypeTextPlain, "cloud_provider_instance_info", "cloud_provider_instance_tags")))
	if !strings.Contains(text, `image_id="ami-0c1f7b7e"`) || !strings.Contains(text, `tag_aws_eks_cluster_name="Payments"`) {
		t.Error(text)
	}
}
