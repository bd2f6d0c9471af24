package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func nebius() platform.Cloud {
	return platform.Cloud{
		Name:       "nebius",
		NodeMarker: platform.LabelPrefix("nebius.com/"),
	}
}

func nebiusK8s() platform.Distribution {
	return platform.Distribution{
		Name: "nebius-k8s", Cloud: "nebius", Managed: true,
		Marker:     nebius().NodeMarker,
		PoolLabels: []string{"nebius.com/node-group-id"},
	}
}
