package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func tanzu() platform.Distribution {
	return platform.Distribution{
		Name:       "tanzu",
		Marker:     platform.Any(platform.Kubelet("+vmware."), platform.LabelPrefix("run.tanzu.vmware.com/"), platform.LabelPrefix("pks-system/")),
		PoolLabels: []string{"vks.vmware.com/nodepool"},
	}
}
