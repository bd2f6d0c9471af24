package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func microK8s() platform.Distribution {
	return platform.Distribution{
		Name: "microk8s", Marker: platform.LabelIs("microk8s.io/cluster", "true"),
	}
}
