package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://github.com/Azure/AKS-Edge

type arcConfigMap struct {
	Data struct {
		Name         string `json:"AZURE_RESOURCE_NAME"`
		Region       string `json:"AZURE_REGION"`
		Subscription string `json:"AZURE_SUBSCRIPTION_ID"`
	}
}

// arcConfig is the record of a cluster that has joined Azure Arc.
func arcConfig() *platform.Object {
	return &platform.Object{
		Ref:   platform.ConfigMap("azure-arc", "azure-clusterconfig"),
		Gives: []fact.Field{fact.Cluster, fact.Region, fact.AccountID},
		Read: platform.Decode(func(o arcConfigMap) fact.Values {
			// The region is as it was typed when the cluster joined, which may be "West Europe".
			return fact.Values{
				fact.Cluster:   o.Data.Name,
				fact.Region:    spellRegion(o.Data.Region),
				fact.AccountID: o.Data.Subscription,
			}
		}),
	}
}

// AKSEdge returns AKS Edge Essentials.
func AKSEdge() platform.Distribution {
	return platform.Distribution{
		Name: "aks-edge", Marker: platform.Annotation("node.aksedge.io/distro"),
		NoCloud: platform.Always, IgnoreNodeLabels: platform.Always, Object: arcConfig(),
	}
}

// Local returns Azure Local, which has no metadata service.
func Local() platform.Cloud {
	return platform.Cloud{Name: "azure-local", ProviderID: fact.NewPattern(`^moc://`), Normalize: normalize}
}

// AKSOnLocal returns AKS on Azure Local.
func AKSOnLocal() platform.Distribution {
	return platform.Distribution{
		Name: "aks-azure-local", Cloud: "azure-local", Marker: platform.ProviderID("moc://"),
		IgnoreNodeLabels: platform.Always,
		Object:           arcConfig(),
		PoolLabels:       []string{"msft.microsoft/nodepool-name", "kubernetes.azure.com/agentpool"},
	}
}
