package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func samsung() platform.Cloud {
	c := openStackBrand("samsung")
	c.Firmware = platform.DMI(platform.ChassisAssetTag, "Samsung Cloud Platform")
	c.ProviderID = fact.NewPattern(`^scp://(?P<instance_id>[^/]*)`)
	return c
}

func samsungSKE() platform.Distribution {
	return platform.Distribution{
		Name: "samsung-ske", Cloud: "samsung", Managed: true,
		Marker:     platform.Any(platform.ProviderID("scp://"), platform.Kubelet("-ske.p"), platform.Label("cloud.samsungsds.com/nodepool")),
		PoolLabels: []string{"cloud.samsungsds.com/nodepool"},
	}
}
