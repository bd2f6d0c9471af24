package distro

import (
	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
)

func kubeadmConfig() *Object {
	return &Object{
		Ref: kube.ConfigMap("kube-system", "kubeadm-config"), Gives: []fact.Field{fact.Cluster}, LastResort: true,
		Read: func(o kube.Object) fact.Values {
			var config struct {
				ClusterName string `yaml:"clusterName"`
			}
			// kubeadm calls every unnamed cluster "kubernetes".
			if yaml.Unmarshal([]byte(o.Data["ClusterConfiguration"]), &config) != nil || config.ClusterName == "kubernetes" {
				return fact.Values{}
			}
			return fact.Values{fact.Cluster: config.ClusterName}
		},
	}
}

func aksMetadata() *Object {
	return &Object{
		Ref: kube.ConfigMap("kube-public", "aks-cluster-metadata"), Gives: []fact.Field{fact.Cluster, fact.AccountID},
		Read: func(o kube.Object) fact.Values { return evidence.AKSCluster(o.Data["clusterResourceId"]) },
	}
}

func arcConfig() *Object {
	return &Object{
		Ref: kube.ConfigMap("azure-arc", "azure-clusterconfig"), Gives: []fact.Field{fact.Cluster, fact.Region, fact.AccountID},
		Read: func(o kube.Object) fact.Values {
			return fact.Values{
				fact.Cluster: o.Data["AZURE_RESOURCE_NAME"],
				// As it was typed when the cluster joined, which may be "West Europe".
				fact.Region:    evidence.AzureRegion(o.Data["AZURE_REGION"]),
				fact.AccountID: o.Data["AZURE_SUBSCRIPTION_ID"],
			}
		},
	}
}

func shootInfo() *Object {
	return &Object{
		Ref: kube.ConfigMap("kube-system", "shoot-info"), Gives: []fact.Field{fact.Cluster, fact.Region},
		Read: func(o kube.Object) fact.Values {
			return fact.Values{fact.Cluster: o.Data["shootName"], fact.Region: o.Data["region"]}
		},
	}
}

func infrastructure() *Object {
	return &Object{
		Ref: kube.Ref{Group: "config.openshift.io", Resource: "infrastructures", Name: "cluster"}, Gives: []fact.Field{fact.Cluster},
		Read: func(o kube.Object) fact.Values { return fact.Values{fact.Cluster: o.Status.InfrastructureName} },
	}
}
