package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var k3dNode = fact.NewPattern(`^k3d-(?P<cluster>.+)-(?:server|agent)-\d+$`)

func k3d() platform.Distribution {
	return platform.Distribution{
		Name: "k3d", Local: true, Candidates: platform.ClusterInNodeName(k3dNode),
		Marker: platform.Both(k3s().Marker, platform.Any(platform.OSImage("K3s "), platform.NodeName(k3dNode, "k3d's"))),
	}
}
