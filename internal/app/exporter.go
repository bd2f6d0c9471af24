// Package app is the program around the collector: flags, commands, HTTP routes,
// the server, and the Windows service.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/connectivity"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// Name is the program's name.
const Name = "cloud_provider_exporter"

// Exporter is a detector and its collector, with the connectivity checks that only the program has.
type Exporter struct {
	*config.Reloader
	detector    *auto.Detector
	followNodes func(context.Context, func(*fact.Nodes))
	// nodes is nil unless the cluster scope has been started.
	nodes *nodeSeries
	// Collector is nil until Start.
	Collector *collector.Collector
	flags     *Flags
	logger    *slog.Logger
	checker   *connectivity.Checker
}

// New reads the files that the flags name. It sends nothing until Start.
func New(flags *Flags, logger *slog.Logger) (*Exporter, error) {
	// The server waits for a proxy file that is not there yet. To a command that tests the file, that is a
	// typing error.
	if flags.namesProxyFile && !flags.Settings.AllowBadProxyFile {
		if _, err := config.ReadBytes(flags.Settings.ProxyFile); err != nil {
			return nil, err
		}
	}
	var parts config.Parts
	detector, err := auto.New(auto.WithSettings(flags.Settings), config.WithParts(&parts))
	if err != nil {
		return nil, err
	}
	checker := connectivity.New(flags.TTL, flags.Settings.DetectionTimeout, logger)
	return &Exporter{
		Reloader: parts.Reloader, detector: detector, followNodes: parts.FollowNodes,
		flags: flags, logger: logger, checker: checker,
	}, nil
}

// Start begins the first detection and the first connectivity checks.
func (e *Exporter) Start() {
	options := []collector.Option{
		collector.WithTTL(e.flags.TTL), collector.WithLogger(e.logger),
		// The detector has the real limit. This one only catches a detector that ignores it.
		collector.WithTimeout(e.flags.Settings.DetectionTimeout + 3*time.Second),
		// The routes wait themselves, for as long as each request allows.
		collector.WithMaxWait(0),
	}
	if e.flags.PrefixLabels {
		options = append(options, collector.WithPrefixedLabels())
	}
	if e.flags.WholeCluster {
		e.nodes = followNodes(e.followNodes, e.logger)
	}
	e.OnReload(e.reloaded)
	e.Collector = collector.New(e.detector, options...)
	state := e.Current()
	e.checker.Restart(state.Route, e.targets(state))
	if state.Err != nil {
		e.logger.Error("The proxy file is bad; whatever needs the proxy fails until it is corrected", "err", state.Err)
	}
}

// targets returns the URLs of the flag, or else those of the config file.
func (e *Exporter) targets(state config.State) []config.Target {
	if len(e.flags.Targets) > 0 {
		return e.flags.Targets
	}
	return state.Targets
}

func (e *Exporter) reloaded(before, after config.State) {
	changed := after.Loaded != before.Loaded
	if changed {
		e.checker.Restart(after.Route, e.targets(after))
		e.Collector.Restart()
	}
	newError := after.Err != nil && (before.Err == nil || before.Err.Error() != after.Err.Error())
	switch {
	case newError:
		e.logger.Error("Reload failed; the last good settings stay", "err", after.Err)
	case after.Err == nil && (changed || before.Err != nil):
		e.logger.Info("Reloaded", "changed", changed, "proxy", cmp.Or(after.Proxy.Label(), "none"),
			"proxy_from", after.ProxyFrom)
	}
}

// Close ends all work in flight. The last result stays readable.
func (e *Exporter) Close() {
	e.checker.Close()
	if e.nodes != nil {
		e.nodes.stop()
	}
	if e.Collector != nil {
		e.Collector.Close()
	}
	e.Current().Route.Close()
}

// Finish waits for the first detection, poll and connectivity checks, and then
// stops refreshing, so that every view shows that one result.
func (e *Exporter) Finish(ctx context.Context) {
	defer context.AfterFunc(ctx, e.Close)()
	limited, cancel := context.WithTimeout(ctx, e.flags.Settings.DetectionTimeout)
	defer cancel()
	e.Collector.Finish(limited)
	if e.nodes != nil && e.flags.Settings.OneShot {
		e.nodes.running.Wait()
	}
	e.checker.Wait()
	e.checker.Close()
}

// Report explains the last result. It starts no refresh.
func (e *Exporter) Report() explain.Report {
	return explain.New(explain.Input{
		Snapshot:     e.Snapshot(),
		Nodes:        e.nodes.current().nodes,
		Network:      e.network(e.checker.Results()),
		WriteMetrics: e.writeMetrics,
		ReloadErr:    e.Current().Err,
		Now:          time.Now(),
	})
}

// Snapshot returns the last result, or nil.
func (e *Exporter) Snapshot() *fact.Snapshot {
	if e.Collector == nil {
		return nil
	}
	return fact.SnapshotOf(e.Collector.Last())
}

func (e *Exporter) network(results []fact.Check) explain.Network {
	state := e.Current()
	return explain.Network{
		Proxy:        state.Proxy.Label(),
		ProxyFrom:    state.ProxyFrom,
		Warnings:     state.Warnings,
		Connectivity: explain.NewChecks(results),
	}
}
