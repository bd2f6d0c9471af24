package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// harvester returns Harvester. The label harvesterhci.io/managed is no proof of it.
func harvester() platform.Cloud {
	return platform.Cloud{
		Name:       "harvester",
		ProviderID: fact.NewPattern(`^harvester://(?P<instance_id>[^/]*)`),
	}
}
