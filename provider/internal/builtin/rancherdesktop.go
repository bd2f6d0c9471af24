package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var rancherDesktopNode = fact.NewPattern(`^lima-rancher-desktop$`)

func rancherDesktop() platform.Distribution {
	return platform.Distribution{
		Name: "rancher-desktop", Local: true,
		Marker: platform.Both(k3s().Marker, platform.NodeName(rancherDesktopNode, "Rancher Desktop's")),
	}
}
