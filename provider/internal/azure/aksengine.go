package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// AKSEngine returns AKS engine. AKS has its label too, so AKS is tried first.
func AKSEngine() platform.Distribution {
	return platform.Distribution{
		Name: "aks-engine", Cloud: "azure", Marker: platform.Label("kubernetes.azure.com/role"), PoolLabels: []string{"agentpool"},
	}
}
