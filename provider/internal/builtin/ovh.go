package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// ovh returns OVHcloud. Only its managed service tells it from other OpenStack clouds.
func ovh() platform.Cloud {
	c := openStackBrand("ovh")
	c.NodeMarker = platform.Label("node.k8s.ovh/type")
	return c
}

func mks() platform.Distribution {
	return platform.Distribution{
		Name: "mks", Cloud: "ovh", Managed: true,
		Marker:     ovh().NodeMarker,
		PoolLabels: []string{"nodepool"},
	}
}
