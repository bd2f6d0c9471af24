package aws

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// EKSAnywhere returns EKS Anywhere. Its kubelet's version proves nothing: EKS
// Distro has the same under any installer.
func EKSAnywhere() platform.Distribution {
	return platform.Distribution{
		Name: "eks-anywhere",
		Marker: platform.When(fact.Node, "the Node's Cluster API namespace is eksa-system", func(e *platform.Evidence) bool {
			return e.Node.Annotations["cluster.x-k8s.io/cluster-namespace"] == "eksa-system"
		}),
	}
}
