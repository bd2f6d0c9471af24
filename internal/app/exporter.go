// Package app is the program around the collector: flags, HTTP routes, reloads
// and connectivity checks.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/logqueue"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Name is the program's name.
const Name = "cloud_provider_exporter"

// Options configures an Exporter, apart from detection.
type Options struct {
	TTL time.Duration
	// Timeout is the limit on one detection, and on one connectivity check.
	Timeout      time.Duration
	PrefixLabels bool
	// Targets, if there are any, replace those of the config file.
	Targets []config.Target
}

// Exporter is a collector, with the reloads and connectivity checks that only
// the program has.
type Exporter struct {
	*config.Reloader
	options   Options
	logger    *slog.Logger
	detector  provider.Detector
	checker   *checker
	collector *collector.Collector
	cache     fact.Cache
}

// New returns an Exporter for a detector from package auto. It sends nothing until Start.
func New(detector provider.Detector, o Options, logger *slog.Logger) *Exporter {
	logger = logqueue.Wrap(logger)
	return &Exporter{
		Reloader: detector.(interface{ Reloader() *config.Reloader }).Reloader(),
		options:  o, logger: logger, detector: detector, checker: newChecker(o.Timeout, logger),
	}
}

// attachedDetector is how the Exporter gets the collector's cache.
type attachedDetector struct {
	provider.Detector
	exporter *Exporter
}

// Attach implements fact.CacheUser.
func (d attachedDetector) Attach(cache fact.Cache) fact.Companion {
	d.exporter.cache = cache
	return d.exporter.checker
}

// Start begins the first detection.
func (e *Exporter) Start() {
	e.Manage(e.reloaded)
	e.configureChecks(e.Current())
	if err := e.Current().Err; err != nil {
		e.logger.Error("The proxy file is bad; whatever needs the proxy fails until it is corrected", "err", err)
	}
	options := []collector.Option{
		collector.WithTTL(e.options.TTL), collector.WithLogger(e.logger),
		// The detector has the real limit. This one only catches a detector that ignores it.
		collector.WithTimeout(e.options.Timeout + time.Second),
		// The routes wait themselves, for as long as each request allows.
		collector.WithMaxWait(0),
	}
	if e.options.PrefixLabels {
		options = append(options, collector.WithPrefixedLabels())
	}
	e.collector = collector.New(attachedDetector{e.detector, e}, options...)
}

func (e *Exporter) configureChecks(state config.State) {
	targets := e.options.Targets
	if len(targets) == 0 {
		targets = state.Settings.Targets
	}
	e.checker.configure(state.Route, targets)
}

func (e *Exporter) reloaded(before, after config.State) {
	changed := after.Settings != before.Settings
	if changed {
		e.configureChecks(after)
		e.cache.Restart()
	}
	switch {
	case after.Err != nil && (before.Err == nil || before.Err.Error() != after.Err.Error()):
		e.logger.Error("Reload failed; the last good settings stay", "err", after.Err)
	case after.Err == nil && (changed || before.Err != nil):
		e.logger.Info("Reloaded", "changed", changed, "proxy", cmp.Or(after.Settings.Proxy.Label(), "none"), "proxy_from", after.Settings.ProxyFrom)
	}
}

// Check tries each connectivity URL once, instead of Start. It detects nothing.
func (e *Exporter) Check(ctx context.Context) explain.Report {
	e.checker.logger = slog.New(slog.DiscardHandler) // the report says it all
	e.configureChecks(e.Current())
	defer context.AfterFunc(ctx, e.Close)()
	e.checker.Start()
	e.checker.wait()
	return e.Report()
}

// Close ends all work in flight. The last result stays readable.
func (e *Exporter) Close() {
	if e.collector != nil {
		e.collector.Close()
	}
	e.checker.close()
	e.Current().Route.Close()
}

// Cache returns the collector's cache, once Start has been called.
func (e *Exporter) Cache() fact.Cache {
	return e.cache
}

// Finish waits for the first detection, poll and connectivity checks, and then
// stops refreshing, so that every view shows that one result.
func (e *Exporter) Finish(ctx context.Context) {
	defer context.AfterFunc(ctx, e.Close)()
	e.cache.Wait(ctx)
	e.cache.FinishPolling(ctx)
	e.collector.Close()
	e.checker.wait()
}

// Report explains the last result. It starts no refresh.
func (e *Exporter) Report() explain.Report {
	state := e.Current()
	var last *fact.Snapshot
	var notices *fact.NoticeStatus
	if e.cache != nil {
		last, notices = e.cache.Last(), e.cache.Notices()
	}
	return explain.New(explain.Input{
		Snapshot: last, Notices: notices, Warnings: state.Settings.Warnings, Checks: e.checker.results(), WriteMetrics: e.writeMetrics,
		Proxy: state.Settings.Proxy.Label(), ProxyFrom: state.Settings.ProxyFrom, ReloadErr: state.Err, Now: time.Now(),
	})
}
