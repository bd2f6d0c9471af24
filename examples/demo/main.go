// Command demo runs the real exporter on a small simulated fleet. Every service
// is a fake on loopback, and nothing else is contacted.
//
// Its arguments, such as --metrics.prefix-labels, go to every exporter.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

type member struct {
	name, story string
	machine     fake.Machine
	// prepare, if not nil, runs before the exporter starts.
	prepare func(*fake.World)
}

func fleet() []member {
	p := fake.Platforms()
	batch := fake.Instance()
	batch.ID, batch.Spot, batch.Zone, batch.Type = "i-0f9e8d7c6b5a40312", true, "eu-west-1a", "c7i.2xlarge"
	notice, due := fake.NoticePaths()["aws"].Preempted, time.Now().Add(2*time.Minute).UTC().Format(time.RFC3339)
	for path, body := range notice {
		notice[path] = strings.ReplaceAll(body, "2100-01-01T00:00:00Z", due)
	}
	spot := batch.Machine().Named("batch-7").Announcing(notice)
	// Where no cloud knows the place, its owner gives it.
	at := func(m fake.Machine, region, zone string) fake.Machine {
		m.Args = append(m.Args, "--region="+region, "--zone="+zone)
		return m
	}
	return []member{
		{"eks", "named by its tags", p["eks"], nil},
		{"eks-hop-limit", "behind hop limit 1, and healthy", p["eks-hop-limit"], nil},
		{"aws-spot", "about to be interrupted", spot, func(w *fake.World) {
			w.Args = append(w.Args, "--notices")
		}},
		{"gke", "with Workload Identity", p["gke"], nil},
		{"aks", "named by its ConfigMap", p["aks"], nil},
		{"stack-hub", "signs in with AD FS", at(p["aks-engine"], "plant1", "hall-a"), nil},
		{"aks-edge", "behind a proxy", at(p["aks-edge"], "plant1", "hall-b"), func(w *fake.World) {
			const proxy = "http://proxy.site.example:8080"
			w.AddProxy(proxy, &fake.Proxy{})
			w.Args = append(w.Args, "--proxy.file="+w.Write("proxy.env", "HTTPS_PROXY="+proxy),
				"--connectivity.url=https://portal.example")
		}},
		{"kind", "on a laptop", p["kind"], nil},
		{"generic", "bare metal, sends nothing", at(p["generic"], "dc1", "rack-4"), nil},
		{"azure", "FAILING: its metadata service is down", p["azure"], func(w *fake.World) {
			w.Break(fake.MetadataService, fake.Reply(http.StatusServiceUnavailable, ""))
		}},
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	fake.Isolate()
	dir, err := os.MkdirTemp("", "cloud_provider_exporter-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	rules, err := filepath.Abs("examples/chart/files/rules.yml")
	if err != nil {
		return err
	}

	fmt.Print("A SIMULATED fleet: real exporters on fake clouds. Each also serves /metrics.\n\n")
	config := fmt.Sprintf(
		"global: {scrape_interval: 2s, evaluation_interval: 2s}\nrule_files: [%q]\nscrape_configs:\n", rules)
	config += "  - job_name: cloud_provider_exporter\n    static_configs:\n"
	hosts := "  - job_name: node\n    static_configs:\n"
	for i, m := range fleet() {
		w := fake.Start(m.machine, filepath.Join(dir, m.name))
		address, err := m.start(w, args)
		if err != nil {
			return err
		}
		fmt.Printf("  %-14s http://%s/explain  %s\n", m.name, address, m.story)
		// Each is a cluster of its own, and both its targets have one instance.
		const target = "      - {targets: [%q], labels: {cluster: %s, instance: '%s:9100'}}\n"
		config += fmt.Sprintf(target, address, m.name, w.Name)
		hosts += fmt.Sprintf(target, w.Listen(nil, fake.NodeExporter(w.Name, float64(i+1)/4)), m.name, w.Name)
	}
	path := filepath.Join(dir, "prometheus.yml")
	if err := os.WriteFile(path, []byte(config+hosts), 0o600); err != nil {
		return err
	}
	fmt.Printf("\nTo scrape them: prometheus --config.file=%s\nCtrl-C ends the demo.\n", path)
	<-ctx.Done()
	return nil
}

// start runs the member until the process ends, and returns its exporter's address.
func (m member) start(w *fake.World, args []string) (string, error) {
	if m.prepare != nil {
		m.prepare(w)
	}
	flags, err := app.ParseFlags(slices.Concat(w.Args, []string{w.Trust(), "--cache.ttl=15s"}, args),
		w.Host(), os.Stdout)
	if err != nil {
		return "", err
	}
	logger := slog.New(slog.DiscardHandler)
	e, err := app.New(flags, logger)
	if err != nil {
		return "", err
	}
	e.Start()
	return w.Listen(nil, app.Handler(e, flags.Routes, logger)), nil
}
