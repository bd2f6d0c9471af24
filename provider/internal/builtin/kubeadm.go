package builtin

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://kubernetes.io/docs/reference/config-api/kubeadm-config.v1beta4/

type kubeadmConfigMap struct {
	Data struct{ ClusterConfiguration string }
}

// kubeadmConfig is read on kind, and on a cluster that is no known distribution.
func kubeadmConfig() *platform.Object {
	return &platform.Object{
		Ref: platform.ConfigMap("kube-system", "kubeadm-config"), Gives: []fact.Field{fact.Cluster}, LastResort: true,
		Read: platform.Decode(func(o kubeadmConfigMap) fact.Values {
			name := kubeadmClusterName(o.Data.ClusterConfiguration)
			if name == "mk" { // every cluster of minikube
				return fact.Values{}
			}
			return fact.Values{fact.Cluster: platform.WithoutStockName(name)}
		}),
	}
}

// kubeadmClusterName parses only the line that has the name. The rest can be
// large, and a YAML parser needs many times its size in memory.
func kubeadmClusterName(configuration string) string {
	const maxParsed = 4 << 10
	if i := strings.Index("\n"+configuration, "\nclusterName:"); i >= 0 {
		configuration, _, _ = strings.Cut(configuration[i:], "\n")
	}
	if len(configuration) > maxParsed {
		return ""
	}
	var keys map[string]yaml.Node
	var name string
	if config.DecodeYAML([]byte(configuration), &keys) == nil {
		node := keys["clusterName"]
		_ = node.Decode(&name) // a value of another type is no name
	}
	return name
}
