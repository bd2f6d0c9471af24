package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func k0s() platform.Distribution {
	return platform.Distribution{
		Name: "k0s", Marker: platform.Kubelet("+k0s"),
	}
}
