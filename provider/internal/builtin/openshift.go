package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

type infrastructure struct {
	Status struct{ InfrastructureName string }
}

func openShift() platform.Distribution {
	return platform.Distribution{
		Name: "openshift", Marker: platform.Label("node.openshift.io/os_id"),
		Object: &platform.Object{
			Ref: platform.Ref{Group: "config.openshift.io", Resource: "infrastructures", Name: "cluster"}, Gives: []fact.Field{fact.Cluster},
			Read: platform.Decode(func(o infrastructure) fact.Values { return fact.Values{fact.Cluster: o.Status.InfrastructureName} }),
		},
	}
}
