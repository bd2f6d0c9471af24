package auto

import (
	"context"
	"fmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
)

// Provider is the result of a detection. Its methods answer from that result
// and send nothing.
//
// A value that is not known is an error matching provider.ErrNotAvailable,
// except that generic says "unknown" for its cluster and region, and kind says
// "kind" for its cluster. It is also a provider.InstanceProvider.
type Provider interface {
	provider.ExtendedProvider
	// Cloud returns where the machine is, or "" if that is on no known cloud.
	Cloud() string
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

// Instance implements provider.InstanceProvider.
func (d detected) Instance() provider.Instance {
	v := d.snapshot.Values()
	instance := provider.Instance{ID: v[fact.InstanceID], CapacityType: v[fact.CapacityType], NodePool: v[fact.NodePool], ZoneID: v[fact.ZoneID]}
	if d.snapshot.Tags != nil {
		instance.Tags = map[string]string{}
	}
	for _, tag := range d.snapshot.Tags {
		instance.Tags[tag.Key] = tag.Value
	}
	return instance
}

func (d detected) value(ctx context.Context, f fact.Field) (string, error) {
	field := d.snapshot.Fields[f]
	switch {
	case field.Value != "":
		return field.Value, nil
	case custom.ForLabels(ctx): // a user's provider has wrapped this one
	case d.Name() == fact.Generic && (f == fact.Cluster || f == fact.Region):
		return "unknown", nil
	case d.Name() == builtin.Kind && f == fact.Cluster:
		return "kind", nil
	}
	return "", fmt.Errorf("%s: %w", f, provider.ErrNotAvailable)
}
