package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// AKSEdge returns AKS Edge Essentials.
func AKSEdge() platform.Distribution {
	return platform.Distribution{
		Name: "aks-edge", Marker: platform.Annotation("node.aksedge.io/distro"),
		NoCloud: platform.Always, IgnoreNodeLabels: platform.Always, Object: arcConfig(),
	}
}
