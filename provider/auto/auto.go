// Package auto detects the provider and the cloud of the machine that it runs on.
//
// It honours the variables CLOUD_PROVIDER, CLUSTER_NAME, NODE_NAME and
// AZURE_ENVIRONMENT_FILEPATH, and the usual proxy variables for cloud APIs. On a
// machine where nothing points to a cloud it sends nothing.
package auto

import (
	"context"
	"fmt"
	"os"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/distro"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Provider is the result of a detection. Its methods answer from that result
// and send nothing.
//
// A value that is not known is an error matching provider.ErrNotAvailable,
// except that generic says "unknown" for its cluster and region, and kind says
// "kind" for its cluster.
type Provider interface {
	provider.ExtendedProvider
	// Cloud returns where the machine is, or "" if that is on no known cloud.
	Cloud() string
}

// DetectProvider detects once, within ten seconds. A source that fails is no
// error: what it would have given is not available. The error is that of a
// wrong option or variable, or of ctx.
func DetectProvider(ctx context.Context, opts ...Option) (Provider, error) {
	d, err := newDetector(opts)
	if err != nil {
		return nil, err
	}
	return d.detect(ctx)
}

// NewDetector returns a detector for repeated use, as by package collector. It
// keeps values through outages and spares cloud APIs as the exporter does. What
// it detects is a Provider of this package.
func NewDetector(opts ...Option) (provider.Detector, error) {
	d, err := newDetector(opts)
	if err != nil {
		return nil, err
	}
	return d, nil
}

type detector struct {
	resolver *resolver.Resolver
}

func newDetector(opts []Option) (detector, error) {
	o := options{detection: builtin.Options{
		Sysfs: builtin.DefaultSysfs, ServiceAccount: builtin.DefaultServiceAccount, Probe: resolver.ProbeAuto, CloudAPI: true,
		Timeout: resolver.DefaultTimeout, MetadataTimeout: builtin.DefaultMetadataTimeout,
	}}
	for _, opt := range opts {
		if err := opt(&o); err != nil {
			return detector{}, err
		}
	}
	r, err := builtin.NewResolver(o.detection, fetch.Host{Getenv: os.Getenv, Hostname: os.Hostname, Dial: o.dial})
	if err != nil {
		return detector{}, err
	}
	loader := config.Loader{Flags: o.config, Getenv: os.Getenv, Names: r.Names()}
	s, err := loader.Load()
	if err != nil {
		return detector{}, err
	}
	// The route keeps no connection, so it needs no closing.
	r.Configure(resolver.Settings{Forced: s.Provider, Overrides: s.Overrides, Outbound: fetch.NewRoute(s.Proxy, s.Roots, o.dial)})
	return detector{r}, nil
}

func (d detector) Detect(ctx context.Context) (provider.Provider, error) {
	return d.detect(ctx)
}

func (d detector) detect(ctx context.Context) (Provider, error) {
	snapshot, err := d.resolver.Detect(ctx)
	if err != nil {
		return nil, err
	}
	return detected{snapshot}, nil
}

type detected struct {
	snapshot *fact.Snapshot
}

// Snapshot gives the collector the source of each value, and the attempts.
func (d detected) Snapshot() *fact.Snapshot { return d.snapshot }

func (d detected) Name() string  { return d.snapshot.Provider.Name }
func (d detected) Cloud() string { return d.snapshot.Cloud.Name }

func (d detected) ClusterName(ctx context.Context) (string, error) { return d.value(ctx, fact.Cluster) }
func (d detected) Region(ctx context.Context) (string, error)      { return d.value(ctx, fact.Region) }
func (d detected) AvailabilityZone(ctx context.Context) (string, error) {
	return d.value(ctx, fact.Zone)
}
func (d detected) InstanceType(ctx context.Context) (string, error) {
	return d.value(ctx, fact.InstanceType)
}
func (d detected) AccountID(ctx context.Context) (string, error) { return d.value(ctx, fact.AccountID) }

func (d detected) value(ctx context.Context, f fact.Field) (string, error) {
	field := d.snapshot.Fields[f]
	switch {
	case field.Value != "":
		return field.Value, nil
	case resolver.ForLabels(ctx): // a user's provider has wrapped this one
	case d.Name() == distro.Generic && (f == fact.Cluster || f == fact.Region):
		return "unknown", nil
	case d.Name() == distro.Kind && f == fact.Cluster:
		return "kind", nil
	}
	return "", fmt.Errorf("%s: %w", f, provider.ErrNotAvailable)
}
