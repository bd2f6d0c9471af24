// Package app is the program around the collector: flags, HTTP routes, reloads
// and connectivity checks.
package app

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cache"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/journal"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metrics"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
)

// Options configures an Exporter.
type Options struct {
	Detection    builtin.Options
	Config       config.Flags
	TTL          time.Duration
	PrefixLabels bool
}

// Exporter is a prometheus.Collector for all the cloud_provider metrics but the build's.
type Exporter struct {
	*config.Reloader
	resolver *resolver.Resolver
	cache    *cache.Cache
	metrics  *metrics.Metrics
	checker  *checker
	dial     fetch.Dialer

	// mu guards the route and the settings that it was built from.
	mu      sync.Mutex
	route   *fetch.Route
	applied config.Settings
}

// New reads and checks every file. It sends nothing until Start.
func New(o Options, host fetch.Host, logger *slog.Logger) (*Exporter, error) {
	r, err := builtin.NewResolver(o.Detection, host)
	if err != nil {
		return nil, err
	}
	reloader, err := config.NewReloader(config.Loader{Flags: o.Config, Getenv: host.Getenv, Names: r.Names()}, logger)
	if err != nil {
		return nil, err
	}
	e := &Exporter{
		Reloader: reloader, resolver: r, dial: host.Dial,
		metrics: metrics.New(o.PrefixLabels), checker: newChecker(o.Detection.Timeout, logger),
	}
	log := journal.New(logger)
	e.cache = cache.New(cache.Options{TTL: o.TTL, Detect: r.Detect, Companion: e.checker, Observe: func(s *fact.Snapshot) {
		e.metrics.Observe(s)
		log.Observe(s)
	}})
	return e, nil
}

// Start begins the first detection.
func (e *Exporter) Start() {
	e.Reloader.Start(e.apply)
}

func (e *Exporter) apply(s config.Settings) {
	e.mu.Lock()
	defer e.mu.Unlock()
	old := e.route
	if old == nil || s.Proxy != e.applied.Proxy || s.Roots != e.applied.Roots {
		e.route = fetch.NewRoute(s.Proxy, s.Roots, e.dial)
	}
	e.applied = s
	e.cache.Restart(func() {
		e.resolver.Configure(resolver.Settings{Forced: s.Provider, Overrides: s.Overrides, Outbound: e.route})
		e.checker.Configure(e.route, s.Targets)
	})
	if old != nil && old != e.route {
		old.Close()
	}
}

// Close ends all work in flight. The last result stays readable.
func (e *Exporter) Close() {
	e.cache.Close()
	e.checker.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.route != nil {
		e.route.Close()
	}
}

// Wait returns when the first detection has ended, or ctx has.
func (e *Exporter) Wait(ctx context.Context) {
	e.cache.Wait(ctx)
}

// Settle waits for the first detection and its connectivity checks, and then
// stops refreshing, so that every view shows that one result.
func (e *Exporter) Settle(ctx context.Context) {
	defer context.AfterFunc(ctx, e.Close)()
	e.cache.Wait(ctx)
	e.cache.Close()
	e.checker.Wait()
}

// Report explains the last result. It starts no refresh.
func (e *Exporter) Report() explain.Report {
	settings, err := e.Current()
	return explain.New(explain.Input{
		Snapshot: e.cache.Peek(), Checks: e.checker.Results(),
		Proxy: settings.Proxy.Label(), ProxyFrom: settings.ProxyFrom, ReloadErr: err, Now: time.Now(),
	})
}

// Describe implements prometheus.Collector.
func (e *Exporter) Describe(ch chan<- *prometheus.Desc) {
	e.metrics.Describe(ch)
	e.checker.Describe(ch)
	e.Reloader.Describe(ch)
}

// Collect sends the last result, and starts a refresh if that has expired.
func (e *Exporter) Collect(ch chan<- prometheus.Metric) {
	e.metrics.Collect(ch)
	e.checker.Collect(ch)
	e.Reloader.Collect(ch)
	e.cache.Touch()
}
