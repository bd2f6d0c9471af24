package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// mke returns Mirantis Kubernetes Engine.
func mke() platform.Distribution {
	return platform.Distribution{
		Name: "mke", Marker: platform.Any(platform.Kubelet("-mirantis-"), platform.LabelPrefix("com.docker.ucp.")),
	}
}
