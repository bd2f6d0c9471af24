package builtin

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://kind.sigs.k8s.io/docs/user/configuration/

var (
	kindID   = fact.NewPattern(`^kind://[^/]+/(?P<cluster>[^/]+)/[^/]+$`)
	kindNode = fact.NewPattern(`^(?P<cluster>[a-z0-9.-]+)-(?:control-plane|worker)\d*$`)
)

func kind() platform.Distribution {
	return platform.Distribution{
		Name: fact.Kind, Local: true, Candidates: kindCandidates, Object: kubeadmConfig(), ReadsKubeContext: true,
		Marker: platform.Any(platform.ProviderID("kind://"),
			platform.When(fact.Firmware, "the firmware's product_name says kind", func(e *platform.Evidence) bool {
				// minikube's docker driver writes this too.
				return e.Firmware[platform.ProductName] == "kind" && !minikubeNode.In(e) && e.LastNode.Provider != "minikube"
			})),
	}
}

func kindProviderID(e *platform.Evidence) []platform.Candidate {
	return []platform.Candidate{{Source: fact.Node, Values: kindID.Extract(e.Node.ProviderID)}}
}

func kindCandidates(e *platform.Evidence) []platform.Candidate {
	candidates := append(kindProviderID(e), platform.ClusterInNodeName(kindNode)(e)...)
	if name, ok := strings.CutPrefix(e.KubeContext, "kind-"); ok {
		candidates = append(candidates, platform.ClusterName(fact.File, name))
	}
	return candidates
}
