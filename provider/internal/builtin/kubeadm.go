package builtin

import (
	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

type kubeadmConfigMap struct {
	Data struct{ ClusterConfiguration string }
}

// kubeadmConfig is read on kind, and on a cluster that is no known distribution.
func kubeadmConfig() *platform.Object {
	return &platform.Object{
		Ref: platform.ConfigMap("kube-system", "kubeadm-config"), Gives: []fact.Field{fact.Cluster}, LastResort: true,
		Read: platform.Decode(func(o kubeadmConfigMap) fact.Values {
			var config struct {
				ClusterName string `yaml:"clusterName"`
			}
			// kubeadm calls every unnamed cluster "kubernetes".
			if yaml.Unmarshal([]byte(o.Data.ClusterConfiguration), &config) != nil || config.ClusterName == "kubernetes" {
				return fact.Values{}
			}
			return fact.Values{fact.Cluster: config.ClusterName}
		}),
	}
}
