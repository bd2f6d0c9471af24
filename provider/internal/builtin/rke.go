package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func rke() platform.Distribution {
	return platform.Distribution{
		Name: "rke", Marker: platform.Any(platform.Annotation("rke.cattle.io/internal-ip"), platform.Annotation("rke.cattle.io/external-ip")),
	}
}
