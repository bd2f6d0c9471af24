package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func kubermatic() platform.Distribution {
	return platform.Distribution{
		Name:       "kubermatic",
		Marker:     platform.Any(platform.Label("system/cluster"), platform.Label("system/project"), platform.Label("machine-controller/owned-by")),
		Candidates: platform.ClusterInLabel("system/cluster"),
	}
}
