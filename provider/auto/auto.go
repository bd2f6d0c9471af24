// Package auto detects the provider and the cloud of the machine that it runs on.
//
// It honours the variables CLOUD_PROVIDER, CLUSTER_NAME, NODE_NAME and
// AZURE_ENVIRONMENT_FILEPATH, and the usual proxy variables for cloud APIs. On a
// machine where nothing points to a cloud it sends nothing.
package auto

import (
	"context"
	"os"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// DetectProvider detects once, by default within ten seconds. A built-in source
// that fails is no error: what it would have given is not available, and
// Provider.Result has the failure. The error is that of a wrong option or
// variable, of a detector in the registry, or of ctx.
func DetectProvider(ctx context.Context, opts ...Option) (Provider, error) {
	d, err := New(opts...)
	if err != nil {
		return nil, err
	}
	return d.detect(ctx)
}

// NewDetector is New, with the result as an interface.
func NewDetector(opts ...Option) (provider.Detector, error) {
	d, err := New(opts...)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Detector is for repeated use, as by package collector. It keeps values through
// outages, backs off from cloud APIs, and reads its files again when they have changed.
type Detector struct {
	resolver *resolver.Resolver
	reloader *config.Reloader
	// reloadsItself is set if Detect looks for changed files.
	reloadsItself bool
}

// New reads and checks the files that the options name. It sends nothing.
func New(opts ...Option) (*Detector, error) {
	o, err := newOptions(opts)
	if err != nil {
		return nil, err
	}
	d := Detector{reloadsItself: o.Parts == nil}
	if d.resolver, err = resolver.New(o.Settings, builtin.Platforms(), o.Registry); err != nil {
		return nil, err
	}
	loader := config.Loader{Settings: o.Settings, Names: d.resolver.Names(), ReadCloudFiles: azure.ReadFiles}
	if d.reloader, err = config.NewReloader(loader); err != nil {
		return nil, err
	}
	if o.Parts != nil {
		*o.Parts = config.Parts{Reloader: d.reloader, FollowNodes: d.resolver.FollowNodes}
	}
	return &d, nil
}

// Detect implements provider.Detector. What it returns is a Provider of this package.
func (d *Detector) Detect(ctx context.Context) (provider.Provider, error) {
	return d.detect(ctx)
}

func (d *Detector) detect(ctx context.Context) (Provider, error) {
	var warnings []string
	if d.reloadsItself {
		if err := d.reloader.ReloadIfChanged(ctx); err != nil {
			warnings = []string{"the last good settings stay: " + err.Error()}
		}
	}
	snapshot, err := d.resolver.Detect(ctx, d.reloader.Current(), warnings...)
	if err != nil {
		return nil, err
	}
	return detected{snapshot}, nil
}

// Saved implements provider.SavedDetector, from Settings.StateFile.
func (d *Detector) Saved() provider.Result {
	return fact.ResultOf(d.resolver.Saved(d.reloader.Current()))
}

// Reload reads the files now. If one is bad, the last good settings stay.
func (d *Detector) Reload() error {
	return d.reloader.Reload()
}

// Watch reloads on each signal and whenever a file changes, until ctx ends.
func (d *Detector) Watch(ctx context.Context, signals <-chan os.Signal) {
	d.reloader.Watch(ctx, signals)
}
