package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Local returns Azure Local, which has no metadata service.
func Local() platform.Cloud {
	return platform.Cloud{Name: "azure-local", ProviderID: fact.NewPattern(`^moc://`), Normalize: normalize}
}

// AKSOnLocal returns AKS on Azure Local.
func AKSOnLocal() platform.Distribution {
	return platform.Distribution{
		Name: "aks-azure-local", Cloud: "azure-local", Marker: platform.ProviderID("moc://"),
		IgnoreNodeLabels: platform.Always, Object: arcConfig(), PoolLabels: []string{"msft.microsoft/nodepool-name", "kubernetes.azure.com/agentpool"},
	}
}
