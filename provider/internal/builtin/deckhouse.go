package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func deckhouse() platform.Distribution {
	return platform.Distribution{
		Name: "deckhouse", Marker: platform.Label("node.deckhouse.io/group"), PoolLabels: []string{"node.deckhouse.io/group"},
	}
}
