// Package auto detects the provider and the cloud of the machine that it runs on.
//
// It honours the variables CLOUD_PROVIDER, CLUSTER_NAME, NODE_NAME and
// AZURE_ENVIRONMENT_FILEPATH, and the usual proxy variables for cloud APIs. On a
// machine where nothing points to a cloud it sends nothing.
package auto

import (
	"context"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// DetectProvider detects once, by default within ten seconds. A built-in source
// that fails is no error: what it would have given is not available. The error
// is that of a wrong option or variable, of a detector in the registry, or of ctx.
func DetectProvider(ctx context.Context, opts ...Option) (Provider, error) {
	d, err := newDetector(opts)
	if err != nil {
		return nil, err
	}
	return d.detect(ctx)
}

// NewDetector returns a detector for repeated use, as by package collector. It
// keeps values through outages, backs off from cloud APIs, and reads its files
// again when they have changed. What it detects is a Provider of this package.
func NewDetector(opts ...Option) (provider.Detector, error) {
	d, err := newDetector(opts)
	if err != nil {
		return nil, err
	}
	return d, nil
}

type detector struct {
	resolver *resolver.Resolver
	reloader *config.Reloader
	// added is nil without WithRegistry.
	added *addedProviders
}

func newDetector(opts []Option) (*detector, error) {
	o, err := newOptions(opts)
	if err != nil {
		return nil, err
	}
	var d detector
	if d.resolver, err = builtin.NewResolver(o.detection, o.host); err != nil {
		return nil, err
	}
	names := d.resolver.Names()
	if o.registry != nil {
		d.added = &addedProviders{registry: o.registry}
		names = slices.Compact(slices.Sorted(slices.Values(append(names, o.registry.Names()...))))
	}
	d.reloader, err = config.NewReloader(config.Loader{Flags: o.config, Host: o.host, Names: names, ReadCloudFiles: o.azure.ReadFiles})
	return &d, err
}

// Reloader lets the exporter's server watch the files and report on reloads.
func (d *detector) Reloader() *config.Reloader {
	return d.reloader
}

func (d *detector) Detect(ctx context.Context) (provider.Provider, error) {
	return d.detect(ctx)
}

func (d *detector) detect(ctx context.Context) (Provider, error) {
	d.reloader.ReloadIfUnmanaged()
	state := d.reloader.Current()
	detect := d.resolver.Detect
	if d.added != nil {
		detect = d.addedThenBuiltIn
	}
	snapshot, err := detect(ctx, state)
	if err != nil {
		return nil, err
	}
	if state.Err != nil && !state.Managed { // a manager reports it itself
		snapshot.Warnings = append(snapshot.Warnings, "the last good settings stay: "+state.Err.Error())
	}
	return detected{snapshot}, nil
}
