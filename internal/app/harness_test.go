package app_test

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
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
)

func TestMain(m *testing.M) {
	fake.Isolate()
	goleak.VerifyTestMain(m)
}

// node is an exporter on a simulated machine.
type node struct {
	*fake.World
	t   *testing.T
	e   *app.Exporter
	log fake.Log
}

func newNode(t *testing.T, m fake.Machine) *node {
	return &node{World: fake.StartFor(t, m), t: t}
}

func (n *node) create(args ...string) (*app.Exporter, error) {
	flags, err := app.ParseFlags(slices.Concat(n.Args, args), io.Discard)
	if err != nil {
		return nil, err
	}
	return app.New(flags.Exporter, n.Host(), slog.New(slog.NewTextHandler(&n.log, &slog.HandlerOptions{Level: slog.LevelDebug})))
}

// start runs the exporter until the test ends, and then looks for leaked secrets.
func (n *node) start(args ...string) *node {
	n.t.Helper()
	e, err := n.create(args...)
	if err != nil {
		n.t.Fatal(err)
	}
	n.e = e
	n.t.Cleanup(func() {
		e.Close()
		for _, text := range []string{n.log.String(), n.print(app.Text), n.print(app.JSON), n.print(app.Prometheus)} {
			if strings.Contains(text, fake.Secret) {
				n.t.Errorf("a secret has leaked:\n%s", text)
			}
		}
	})
	e.Start()
	return n
}

// detect runs the exporter for one detection.
func (n *node) detect(args ...string) explain.Report {
	n.t.Helper()
	n.start(args...).e.Settle(n.t.Context())
	return n.e.Report()
}

// reload changes a file, and returns the result of the detection that follows.
func (n *node) reload(name, content string) explain.Report {
	n.t.Helper()
	before := n.e.Report().DetectedAt
	n.Write(name, content)
	if err := n.e.Reload(); err != nil {
		n.t.Fatal(err)
	}
	fake.Eventually(n.t, "a new result", func() bool { return n.e.Report().DetectedAt.After(before) })
	return n.e.Report()
}

func (n *node) print(output app.Output) string {
	var text strings.Builder
	if err := n.e.Print(&text, output); err != nil {
		n.t.Error(err)
	}
	return text.String()
}

// await scrapes until the metrics hold a line.
func (n *node) await(line string) {
	n.t.Helper()
	fake.Eventually(n.t, line, func() bool { return strings.Contains(n.print(app.Prometheus), line) })
}

func field(r explain.Report, f fact.Field) explain.Field {
	return r.Fields[f]
}

func wantField(t *testing.T, r explain.Report, f fact.Field, value string, source fact.Source) {
	t.Helper()
	if got := field(r, f); got.Value != value || got.Source != source {
		t.Errorf("%s is %q from %q, want %q from %q; attempts: %+v", f, got.Value, got.Source, value, source, r.Attempts)
	}
}

func wantPlace(t *testing.T, r explain.Report, provider, cloud string) {
	t.Helper()
	if r.Provider != provider || r.Cloud != cloud {
		t.Errorf("found %q on %q, want %q on %q; attempts: %+v", r.Provider, r.Cloud, provider, cloud, r.Attempts)
	}
}

func attempt(r explain.Report, source fact.Source) explain.Attempt {
	for _, a := range r.Attempts {
		if a.Source == source {
			return a
		}
	}
	return explain.Attempt{}
}

func wantFailure(t *testing.T, r explain.Report, source fact.Source, reason fact.Reason, inRemedy string) {
	t.Helper()
	if a := attempt(r, source); a.Outcome != fact.Failed || a.Reason != reason || a.Hint == "" || !strings.Contains(a.Hint, inRemedy) {
		t.Errorf("the attempt at %s is %+v, want the reason %s and %q in its remedy", source, a, reason, inRemedy)
	}
}

func (n *node) wantRequests(service string, want int) {
	n.t.Helper()
	if got := n.Requests(service); len(got) != want {
		n.t.Errorf("%q got %d requests, want %d: %v", service, len(got), want, got)
	}
}
