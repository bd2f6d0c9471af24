// Package harness runs the whole exporter, short of its listener, on a simulated
// machine. It is for tests.
package harness

import (
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// Main is a TestMain that keeps the SDKs away from the real machine, and looks for leaked goroutines.
func Main(m *testing.M) {
	fake.Isolate()
	goleak.VerifyTestMain(m)
}

// Node is an exporter on a simulated machine.
type Node struct {
	*fake.World
	t        *testing.T
	Exporter *app.Exporter
	Log      fake.Log
}

// New starts the machine's services. Start or Detect then runs the exporter.
func New(t *testing.T, m fake.Machine) *Node {
	return &Node{World: fake.StartFor(t, m), t: t}
}

// Create returns an exporter that has not been started.
func (n *Node) Create(args ...string) (*app.Exporter, error) {
	flags, err := app.ParseFlags(slices.Concat(n.Args, args), n.Host(), io.Discard)
	if err != nil {
		return nil, err
	}
	return app.New(flags, slog.New(slog.NewTextHandler(&n.Log, &slog.HandlerOptions{Level: slog.LevelDebug})))
}

// Start runs the exporter until the test ends, and then looks for leaked secrets.
func (n *Node) Start(args ...string) *Node {
	n.t.Helper()
	e, err := n.Create(args...)
	if err != nil {
		n.t.Fatal(err)
	}
	n.Exporter = e
	n.t.Cleanup(func() {
		e.Close()
		for _, text := range []string{n.Log.String(), n.Print("text"), n.Print("json"), n.Print("prometheus")} {
			if strings.Contains(text, fake.Secret) {
				n.t.Errorf("a secret has leaked:\n%s", text)
			}
		}
	})
	e.Start()
	return n
}

// Restart stops the exporter as a kill would, and runs a new one for one detection.
func (n *Node) Restart(args ...string) explain.Report {
	n.t.Helper()
	n.Exporter.Close()
	return n.Detect(args...)
}

// Wait returns when the first detection has ended.
func (n *Node) Wait() {
	n.Exporter.Collector.Wait(n.t.Context())
	fake.Eventually(n.t, "the first detection", func() bool { return !n.Exporter.Report().Pending })
}

// Detect runs the exporter for one detection.
func (n *Node) Detect(args ...string) explain.Report {
	n.t.Helper()
	n.Start(args...).Exporter.Finish(n.t.Context())
	return n.Exporter.Report()
}

// Reload changes a file, and returns the result of the detection that follows.
func (n *Node) Reload(name, content string) explain.Report {
	n.t.Helper()
	before := n.Exporter.Report().DetectedAt
	n.Write(name, content)
	if err := n.Exporter.Reload(); err != nil {
		n.t.Fatal(err)
	}
	fake.Eventually(n.t, "a new result", func() bool { return n.Exporter.Report().DetectedAt.After(before) })
	return n.Exporter.Report()
}

// Print returns the last result in a format of detect.
func (n *Node) Print(format string) string {
	var text strings.Builder
	if err := n.Exporter.Report().Write(&text, format); err != nil {
		n.t.Error(err)
	}
	return text.String()
}

// Await scrapes until the metrics hold a line.
func (n *Node) Await(line string) {
	n.t.Helper()
	fake.Eventually(n.t, line, func() bool { return strings.Contains(n.Print("prometheus"), line) })
}

// WantField checks a field's value and source.
func WantField(t *testing.T, r explain.Report, f fact.Field, value string, source fact.Source) {
	t.Helper()
	if got := r.Fields[f]; got.Value != value || got.Source != source {
		t.Errorf("%s is %q from %q, want %q from %q; attempts: %+v", f, got.Value, got.Source, value, source, r.Attempts)
	}
}

// WantPlace checks the provider and the cloud.
func WantPlace(t *testing.T, r explain.Report, provider, cloud string) {
	t.Helper()
	if r.Provider != provider || r.Cloud != cloud {
		t.Errorf("found %q on %q, want %q on %q; attempts: %+v", r.Provider, r.Cloud, provider, cloud, r.Attempts)
	}
}

// Attempt returns the first attempt at a source.
func Attempt(r explain.Report, source fact.Source) explain.Attempt {
	for _, a := range r.Attempts {
		if a.Source == source {
			return a
		}
	}
	return explain.Attempt{}
}

// WantFailure checks that a source failed, and that its remedy holds some text.
func WantFailure(t *testing.T, r explain.Report, source fact.Source, reason fact.Reason, inRemedy string) {
	t.Helper()
	if a := Attempt(r, source); a.Outcome != fact.Failed || a.Reason != reason || a.Hint == "" || !strings.Contains(a.Hint, inRemedy) {
		t.Errorf("the attempt at %s is %+v, want the reason %s and %q in its remedy", source, a, reason, inRemedy)
	}
}

// WantRequests checks how many requests a service has received.
func (n *Node) WantRequests(service string, want int) {
	n.t.Helper()
	if got := n.Requests(service); len(got) != want {
		n.t.Errorf("%q got %d requests, want %d: %v", service, len(got), want, got)
	}
}
