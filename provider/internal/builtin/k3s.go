package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func k3s() platform.Distribution {
	return platform.Distribution{
		Name:   "k3s",
		Marker: platform.Any(platform.ProviderID("k3s://"), platform.Annotation("k3s.io/hostname"), platform.Kubelet("+k3s")),
	}
}
