package aws

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.aws.amazon.com/eks/latest/userguide/managed-node-groups.html

var (
	eksHybridID = fact.NewPattern(`^eks-hybrid:///(?P<region>[^/]+)/(?P<cluster>[^/]+)/`)
	eksIssuer   = fact.NewPattern(
		`^https://oidc[.-]eks\.(?P<region>[a-z0-9-]+)\.(?:amazonaws\.(?:com|com\.cn|eu)|api\.aws|` +
			`api\.amazonwebservices\.(?:com\.cn|eu)|` +
			`c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)/id/`)

	hyperPodNode = platform.NodeKind{Name: "hyperpod", Sign: platform.Any(
		platform.NameOfUnreadNode(fact.NewPattern(`^hyperpod-i-[0-9a-f]+$`), "SageMaker HyperPod's"),
		platform.LabelIs("sagemaker.amazonaws.com/compute-type", "hyperpod"),
		platform.When(fact.Node, "the Node's providerID is SageMaker HyperPod's", func(e *platform.Evidence) bool {
			return strings.Contains(e.Node.ProviderID, "/sagemaker/cluster/")
		}))}
	hybridNode = platform.NodeKind{Name: "hybrid", Sign: platform.Any(
		platform.ProviderID("eks-hybrid://"),
		platform.LabelIs("eks.amazonaws.com/compute-type", "hybrid"))}
	fargateNode = platform.NodeKind{Name: "fargate", Sign: platform.Any(
		platform.LabelIs("eks.amazonaws.com/compute-type", "fargate"),
		platform.NameOfUnreadNode(fact.NewPattern(`^fargate-(ip-|\d)`), "Fargate's"),
		platform.When(fact.Node, "the Node's providerID is Fargate's", func(e *platform.Evidence) bool {
			return strings.Contains(e.Node.ProviderID, "/fargate-")
		}))}

	hyperPod, hybrid, fargate platform.Marker = hyperPodNode.Marker, hybridNode.Marker, fargateNode.Marker
)

// EKS returns Amazon EKS.
func EKS() platform.Distribution {
	return platform.Distribution{
		Name: "eks", Cloud: "aws", Managed: true,
		Marker: platform.Any(platform.Issuer(eksIssuer, "EKS"), hybrid,
			platform.Label("eks.amazonaws.com/compute-type"), platform.Label("alpha.eksctl.io/cluster-name"),
			platform.Proof("eks", "the instance has the tag aws:eks:cluster-name"),
			platform.Both(platform.Kubelet("-eks-"), platform.On("aws"))), // EKS Distro has such versions anywhere
		NoCloud: hybrid, IgnoreNodeLabels: hybrid, Candidates: eksCandidates,
		PoolLabels:          []string{"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name"},
		PoolLabelIsWeakSign: true, OwnKubelet: platform.Kubelet("-eks-"),
	}
}

func eksCandidates(e *platform.Evidence) []platform.Candidate {
	return []platform.Candidate{
		{Source: fact.Node, Values: eksHybridID.Extract(e.Node.ProviderID)},
		platform.ClusterName(fact.Node, e.Node.Label("alpha.eksctl.io/cluster-name")),
		{Source: fact.Token, Values: eksIssuer.Extract(e.Token.Issuer)},
		regionVariable(e),
	}
}

// EKSAnywhere returns EKS Anywhere. Its kubelet's version proves nothing: EKS
// Distro has the same under any installer.
func EKSAnywhere() platform.Distribution {
	return platform.Distribution{
		Name: "eks-anywhere",
		Marker: platform.When(fact.Node, "the Node's Cluster API namespace is eksa-system",
			func(e *platform.Evidence) bool {
				return e.Node.Annotations["cluster.x-k8s.io/cluster-namespace"] == "eksa-system"
			}),
	}
}
