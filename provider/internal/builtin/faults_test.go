package builtin_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

type fault struct {
	name    string
	handler http.Handler
	reason  fact.Reason
}

func faults() []fault {
	endless := func(chunk string, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(pause) {
				if _, err := io.WriteString(w, chunk); err != nil || http.NewResponseController(w).Flush() != nil {
					return
				}
			}
		}
	}
	return []fault{
		{"hang", fake.Hang(), fact.Timeout},
		{"drip", endless(" ", 50*time.Millisecond), fact.Timeout},
		{"endless body", endless(strings.Repeat(" ", 1<<16), 0), fact.BadReply},
		{"HTML", fake.Reply(200, "<html><body>Please sign in, "+fake.Secret+"</body></html>"), fact.BadReply},
		{"empty object", fake.Reply(200, "{}"), fact.BadReply},
		{"redirect", http.RedirectHandler("/followed", http.StatusTemporaryRedirect), fact.BadReply},
		{"reset", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), fact.Unreachable},
		{"401", fake.Reply(401, fake.Secret), fact.Denied},
		{"403", fake.Reply(403, fake.Secret), fact.Denied},
		{"410", fake.Reply(410, fake.Secret), fact.ServerError},
		{"429", fake.Reply(429, fake.Secret), fact.Throttled},
		{"500", fake.Reply(500, fake.Secret), fact.ServerError},
		{"503", fake.Reply(503, fake.Secret), fact.ServerError},
		{"bad UTF-8", fake.Reply(200, "\xff\xfe\xc3("), fact.BadReply},
	}
}

// subject is a source, and a machine that rests on it.
type subject struct {
	machine fake.Machine
	service string
	source  fact.Source
}

func subjects() map[string]subject {
	all := map[string]subject{
		"Kubernetes":       {fake.Platforms()["vsphere"], fake.KubernetesService, fact.Node},
		"EC2":              {fake.Tagged().EKS(), fake.EC2Host, fact.CloudAPI},
		"Resource Manager": {fake.Stamp().Machine(), fake.Stamp().ResourceManager, fact.CloudAPI},
		"Azure sign-in":    {fake.Stamp().Machine(), "adfs.plant1.hub.example", fact.CloudAPI},
	}
	for name, m := range fake.Clouds() {
		m.Args = []string{"--cloud-provider=" + name, "--no-cloud-api"}
		all[name] = subject{m, fake.MetadataService, fact.Metadata}
	}
	return all
}

// together runs a test for every subject at once, since most of its time is spent waiting.
func together(t *testing.T, prefix string, test func(*testing.T, subject)) {
	var running sync.WaitGroup
	for name, s := range subjects() {
		running.Go(func() { t.Run(prefix+name, func(t *testing.T) { test(t, s) }) })
	}
	running.Wait()
}

func values(r explain.Report) (v fact.Values) {
	for f := range fact.NumFields {
		v[f] = r.Fields[f].Value
	}
	return v
}

// Each source fails from the start, heals, and fails again.
func TestFaults(t *testing.T) {
	for _, f := range faults() {
		together(t, f.name+"/", func(t *testing.T, s subject) {
			n := harness.New(t, s.machine)
			timeouts := []string{"--metadata.timeout=30s", "--detection.timeout=60s"}
			if f.reason == fact.Timeout {
				timeouts = []string{"--metadata.timeout=1s", "--detection.timeout=4s"}
			}
			n.Break(s.service, f.handler)
			n.Start(append(timeouts, n.Trust(), "--config.file="+n.Write("config.yml", ""))...).Wait()
			cold := n.Exporter.Report()
			harness.WantFailure(t, cold, s.source, f.reason, "")
			for _, got := range cold.Fields {
				if got.Source == s.source {
					t.Errorf("%s is %q, from a source that gave nothing", got.Name, got.Value)
				}
			}

			n.Break(s.service, nil)
			healed := n.Reload("config.yml", "proxy: {no_proxy: a}")
			if harness.Attempt(healed, s.source).Outcome != fact.OK || !healed.Success || values(healed) == values(cold) {
				t.Fatalf("it has not healed: %+v", healed)
			}

			n.Break(s.service, f.handler)
			kept := n.Reload("config.yml", "proxy: {no_proxy: b}")
			harness.WantPlace(t, kept, healed.Provider, healed.Cloud)
			// What an API gave is not asked for again, so its outage costs nothing.
			if values(kept) != values(healed) || kept.Success != (s.source == fact.CloudAPI) {
				t.Errorf("an outage turned %v into %v, and success is %v", values(healed), values(kept), kept.Success)
			}
			for _, r := range n.Requests("") {
				if strings.Contains(r.URI, "followed") {
					t.Error("a redirect was followed")
				}
			}
		})
	}
}

func TestCancellation(t *testing.T) {
	together(t, "", func(t *testing.T, s subject) {
		n := harness.New(t, s.machine)
		n.Break(s.service, fake.Hang())
		n.Start(n.Trust(), "--metadata.timeout=1h", "--detection.timeout=2h")
		fake.Eventually(t, "a request", func() bool { return len(n.Requests(s.service)) > 0 })
		n.Exporter.Close()
		fake.Eventually(t, "its connection to close", func() bool { return n.OpenConnections() == 0 })
		if scrape := n.Print("prometheus"); strings.Contains(scrape, "failures_total") || !n.Exporter.Report().Pending {
			t.Errorf("a cancelled detection was counted:\n%s", scrape)
		}
	})
}
