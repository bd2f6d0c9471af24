// Package simulation runs the real resolver, cache, metrics and log on a fake
// clock, with every service in memory. It holds only tests.
package simulation

import (
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cache"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/journal"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metrics"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
)

// otherSeries are those that an exporter adds: its build, two for reloads, and the proxy.
const otherSeries = 4

func TestMain(m *testing.M) {
	fake.Isolate()
	os.Exit(m.Run())
}

var clouds = sync.OnceValue(func() []cloud.Cloud {
	all, _ := builtin.Clouds(azure.Options{}) // it has no file to refuse
	return all
})

// network is the three ways out of a node.
type network struct {
	metadata, kubernetes, outside http.RoundTripper
}

func healthy(m fake.Machine) network {
	hosts := http.NewServeMux()
	for host, handler := range m.Hosts {
		hosts.Handle(host+"/", handler)
	}
	return network{fake.InMemory{Handler: m.Metadata}, fake.InMemory{Handler: m.Kubernetes()}, fake.InMemory{Handler: hosts}}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type node struct {
	*cache.Cache
	net      network
	resolver *resolver.Resolver
	metrics  *metrics.Metrics
}

func startNode(m fake.Machine, net network, log slog.Handler, observe func(*fact.Snapshot)) *node {
	sysfs := fstest.MapFS{}
	for name, value := range m.DMI {
		sysfs["class/dmi/id/"+name] = &fstest.MapFile{Data: []byte(value)}
	}
	n := &node{net: net, metrics: metrics.New(false), resolver: resolver.New(resolver.Options{
		Clouds: clouds(), Getenv: func(string) string { return "" }, CurrentContext: func() string { return "" },
		Sysfs: sysfs, ServiceAccount: fstest.MapFS{"token": {Data: []byte(m.Token())}},
		Kube: &kube.API{URL: "https://kubernetes.example", Connect: func() (http.RoundTripper, error) {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				r.Header.Set("Authorization", "Bearer "+m.Token())
				return net.kubernetes.RoundTrip(r)
			}), nil
		}},
		Local: net.metadata, Endpoint: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Probe: resolver.ProbeAuto, CloudAPI: true,
		Timeout: resolver.DefaultTimeout, MetadataTimeout: builtin.DefaultMetadataTimeout,
	})}
	lines := journal.New(slog.New(log))
	n.Cache = cache.New(cache.Options{TTL: cache.DefaultTTL, Detect: n.resolver.Detect, Observe: func(s *fact.Snapshot) {
		n.metrics.Observe(s)
		lines.Observe(s)
		observe(s)
	}})
	n.reload(fact.Values{})
	return n
}

func (n *node) reload(overrides fact.Values) {
	n.Restart(func() { n.resolver.Configure(resolver.Settings{Overrides: overrides, Outbound: n.net.outside}) })
}

// series returns a line for each series of the node.
func (n *node) series(t testing.TB) []string {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(n.metrics)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	return slices.DeleteFunc(slices.Collect(strings.Lines(text.String())), func(line string) bool { return line[0] == '#' })
}
