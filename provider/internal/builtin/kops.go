package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func kops() platform.Distribution {
	return platform.Distribution{
		Name: "kops", Marker: platform.Label("kops.k8s.io/instancegroup"), PoolLabels: []string{"kops.k8s.io/instancegroup"},
	}
}
