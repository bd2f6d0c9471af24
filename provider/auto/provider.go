package auto

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Provider is the result of a detection. Its methods answer from that result
// and send nothing.
//
// A value that is not known is an error matching provider.ErrNotAvailable,
// except that generic says "unknown" for its cluster and region, and kind says
// "kind" for its cluster. Only this package implements it, and
// later releases may add methods.
type Provider interface {
	provider.ExtendedProvider
	provider.InstanceProvider
	provider.ResultProvider
	// Cloud returns where the machine is, or "" if that is on no known cloud.
	Cloud() string
}

type detected struct {
	snapshot *fact.Snapshot
}

func (d detected) Result() provider.Result { return fact.ResultOf(d.snapshot) }

func (d detected) Name() string  { return d.snapshot.Provider.Name }
func (d detected) Cloud() string { return d.snapshot.Cloud.Name }

func (d detected) ClusterName(context.Context) (string, error) { return d.value(fact.Cluster) }
func (d detected) Region(context.Context) (string, error)      { return d.value(fact.Region) }
func (d detected) AvailabilityZone(context.Context) (string, error) {
	return d.value(fact.Zone)
}
func (d detected) InstanceType(context.Context) (string, error) {
	return d.value(fact.InstanceType)
}
func (d detected) AccountID(context.Context) (string, error) { return d.value(fact.AccountID) }

// Instance implements provider.InstanceProvider.
func (d detected) Instance() provider.Instance {
	v := d.snapshot.Values()
	return provider.Instance{
		ID: v[fact.InstanceID], CapacityType: v[fact.CapacityType], NodePool: v[fact.NodePool], ZoneID: v[fact.ZoneID],
		ImageID: v[fact.ImageID], FaultDomain: v[fact.FaultDomain], Tags: d.snapshot.Tags.ByKey(),
	}
}

func (d detected) value(f fact.Field) (string, error) {
	if value := cmp.Or(d.snapshot.Fields[f].Value, fact.Placeholder(d.Name(), f)); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("%s: %w", f, provider.ErrNotAvailable)
}
