package builtin

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func charmed() platform.Distribution {
	return platform.Distribution{
		Name: "charmed",
		Marker: platform.Any(
			platform.When(fact.Node, "the Node's label juju-charm names a Kubernetes charm", func(e *platform.Evidence) bool {
				return strings.HasPrefix(e.Node.Label("juju-charm"), "kubernetes-")
			}),
			// Juju also deploys Canonical Kubernetes.
			platform.Both(platform.Label("juju.io/cloud"), platform.Not(canonicalK8s().Marker, "it is not Canonical Kubernetes"))),
	}
}
