package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func canonicalK8s() platform.Distribution {
	return platform.Distribution{
		Name: "canonical-k8s", Marker: platform.Label("k8sd.io/role"),
	}
}
