package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// vSphere returns vSphere, which has no metadata service. VMware's firmware
// does not name it, being the same under a desktop hypervisor.
func vSphere() platform.Cloud {
	return platform.Cloud{Name: "vsphere", ProviderID: fact.NewPattern(`^vsphere://(?P<instance_id>[^/]*)`)}
}
