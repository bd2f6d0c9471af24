package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func nutanix() platform.Cloud {
	return platform.Cloud{
		Name: "nutanix",
		// Nutanix's physical servers have the same vendor.
		Firmware:   platform.Both(platform.DMI(platform.SysVendor, "Nutanix"), platform.DMI(platform.ProductName, "AHV")),
		ProviderID: fact.NewPattern(`^nutanix://(?P<instance_id>[^/]*)`),
		NodeMarker: platform.LabelPrefix("nutanix.com/prism-"),
	}
}
