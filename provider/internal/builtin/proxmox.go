package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func proxmox() platform.Cloud {
	return platform.Cloud{
		Name:       "proxmox",
		ProviderID: fact.NewPattern(`^proxmox://(?:(?P<region>[^/]+)/)?(?P<instance_id>[^/]*)`),
	}
}
