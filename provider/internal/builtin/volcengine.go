package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func volcengine() platform.Cloud {
	return platform.Cloud{
		Name:       "volcengine",
		ProviderID: fact.NewPattern(`^volcengine://(?P<instance_id>[^/]*)`),
	}
}

// volcengineVKE implies no cloud, because it also runs on premises.
func volcengineVKE() platform.Distribution {
	return platform.Distribution{
		Name: "volcengine-vke", Managed: true,
		Marker:     platform.Any(platform.LabelPrefix("cluster.vke.volcengine.com/"), platform.Kubelet("-vke.")),
		PoolLabels: []string{"cluster.vke.volcengine.com/machinepool-name"},
		Candidates: platform.ClusterInLabel("cluster.vke.volcengine.com/cluster-name"),
	}
}
