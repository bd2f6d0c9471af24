package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func rke2() platform.Distribution {
	return platform.Distribution{
		Name:   "rke2",
		Marker: platform.Any(platform.Annotation("rke2.io/node-args"), platform.ProviderID("rke2://"), platform.Kubelet("+rke2")),
	}
}
