package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

type shootInfo struct {
	Data struct{ ShootName, Region string }
}

func gardener() platform.Distribution {
	return platform.Distribution{
		Name: "gardener", Marker: platform.Label("worker.gardener.cloud/pool"), PoolLabels: []string{"worker.gardener.cloud/pool"},
		Object: &platform.Object{
			Ref: platform.ConfigMap("kube-system", "shoot-info"), Gives: []fact.Field{fact.Cluster, fact.Region},
			Read: platform.Decode(func(o shootInfo) fact.Values {
				return fact.Values{fact.Cluster: o.Data.ShootName, fact.Region: o.Data.Region}
			}),
		},
	}
}
