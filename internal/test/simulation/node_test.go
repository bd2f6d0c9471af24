// Package simulation runs the whole exporter on a fake clock, with every service
// in memory. It holds only tests.
package simulation

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func TestMain(m *testing.M) {
	fake.Isolate()
	os.Exit(m.Run())
}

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

// RoundTrip sends a request the way that its host would be reached.
func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	switch r.URL.Host {
	case "127.0.0.1":
		return n.metadata.RoundTrip(r)
	case "kubernetes.example:443":
		return n.kubernetes.RoundTrip(r)
	default:
		return n.outside.RoundTrip(r)
	}
}

var ca = sync.OnceValue(func() string { return fake.NewCA().PEM() })

// disk writes a machine's files. Any number of nodes can share them.
func disk(t testing.TB, m fake.Machine) fake.Disk {
	d := fake.Disk{Dir: t.TempDir()}
	d.WriteMachine(m, ca())
	d.Write("config.yml", "")
	return d
}

type node struct {
	*app.Exporter
	disk    fake.Disk
	reloads int
}

func startNode(d fake.Disk, m fake.Machine, net network, log slog.Handler, settings auto.Settings) *node {
	env := map[string]string{"HTTPS_PROXY": "proxy.example:3128"}
	if m.Node != nil {
		env["KUBERNETES_SERVICE_HOST"] = "kubernetes.example"
	}
	maps.Copy(env, m.Env)
	settings.Host = provider.Host{
		Getenv: func(name string) string { return env[name] }, Hostname: func() (string, error) { return m.Name, nil }, Transport: net,
	}
	settings.MetadataEndpoint, settings.DetectionTimeout = "http://127.0.0.1", fact.DefaultTimeout
	settings.Sysfs, settings.ServiceAccount, settings.ConfigFile = d.Path("sys"), d.Path("serviceaccount"), d.Path("config.yml")
	e := fake.Must(app.New(&app.Flags{Settings: settings, TTL: fact.DefaultTTL}, slog.New(log)))
	e.Start()
	return &node{Exporter: e, disk: d}
}

// last returns the result that a scrape would get, or nil.
func (n *node) last() *fact.Snapshot {
	return n.Snapshot()
}

// wait returns when the first detection has ended.
func (n *node) wait(t testing.TB) {
	for n.Collector.Wait(t.Context()); n.last().Restored; {
		time.Sleep(time.Millisecond)
	}
}

// reload rewrites the config file, with a change, so that a detection starts.
func (n *node) reload(t testing.TB, instanceType string) {
	n.reloads++
	n.disk.Write("config.yml", fmt.Sprintf("{instance_type: %q, proxy: {https_proxy: 'proxy.example:%d'}}", instanceType, n.reloads))
	if err := n.Reload(); err != nil {
		t.Fatal(err)
	}
}

// series returns a line for each series of the node.
func (n *node) series(t testing.TB) []string {
	var text strings.Builder
	if err := n.Report().Write(&text, "prometheus"); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(slices.Collect(strings.Lines(text.String())), func(line string) bool { return line[0] == '#' })
}
