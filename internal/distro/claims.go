package distro

import (
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Kind is the name of the one provider whose cluster a kubeconfig can name.
const Kind = "kind"

var (
	kindID   = regexp.MustCompile(`^kind://[^/]+/(?P<cluster>[^/]+)/[^/]+$`)
	kindNode = regexp.MustCompile(`^(?P<cluster>[a-z0-9.-]+)-(?:control-plane|worker)\d*$`)

	eksIssuer = regexp.MustCompile(`^https://oidc[.-]eks\.(?P<region>[a-z0-9-]+)\.(?:amazonaws\.(?:com|com\.cn|eu)|api\.aws|` +
		`api\.amazonwebservices\.(?:com\.cn|eu)|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)/id/`)
	eksHybridID = regexp.MustCompile(`^eks-hybrid:///(?P<region>[^/]+)/(?P<cluster>[^/]+)/`)

	// The location is a region, or for a zonal cluster a zone, which need not be the node's.
	gkeIssuer = regexp.MustCompile(`^https://container\.googleapis\.com/v1/projects/(?P<account_id>[^/]+)/(?:locations|zones)/` +
		`(?P<region>[a-z]+(?:-[a-z]+)+\d+)(?:-[a-z0-9]+)?/clusters/(?P<cluster>[^/]+)$`)
)

func kindProviderID(e *evidence.Evidence) []fact.Claim {
	return []fact.Claim{{Source: fact.Node, Values: evidence.Extract(kindID, e.Node.ProviderID)}}
}

func kindClaims(e *evidence.Evidence) []fact.Claim {
	claims := append(kindProviderID(e), clusterInNodeName(kindNode)(e)...)
	if name, ok := strings.CutPrefix(e.Context, "kind-"); ok {
		claims = append(claims, cluster(fact.File, name))
	}
	return claims
}

func eksClaims(e *evidence.Evidence) []fact.Claim {
	return []fact.Claim{
		{Source: fact.Node, Values: evidence.Extract(eksHybridID, e.Node.ProviderID).Or(fact.Values{
			fact.Cluster:  e.Node.Label("alpha.eksctl.io/cluster-name"),
			fact.NodePool: e.Node.Label("alpha.eksctl.io/nodegroup-name"),
		})},
		{Source: fact.Token, Values: evidence.Extract(eksIssuer, e.Token.Issuer)},
		e.AWSRegion(),
	}
}

func gkeClaims(e *evidence.Evidence) []fact.Claim {
	return []fact.Claim{{Source: fact.Token, Values: evidence.Extract(gkeIssuer, e.Token.Issuer)}}
}
