package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func talos() platform.Distribution {
	return platform.Distribution{
		Name: "talos", Marker: platform.Any(platform.OSImage("Talos"), platform.Annotation("cluster.talos.dev/node-id")),
	}
}
