package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func ionos() platform.Cloud {
	return platform.Cloud{
		Name:       "ionos",
		ProviderID: fact.NewPattern(`^ionos://(?P<instance_id>[^/]+$)?`),
	}
}

func ionosK8s() platform.Distribution {
	return platform.Distribution{
		Name: "ionos-k8s", Cloud: "ionos", Managed: true,
		Marker:     platform.Any(platform.LabelPrefix("enterprise.cloud.ionos.com/"), platform.LabelPrefix("cloud.ionos.com/")),
		PoolLabels: []string{"cloud.ionos.com/nodepool-name"},
	}
}
