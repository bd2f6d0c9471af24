package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func huawei() platform.Cloud {
	c := openStackBrand("huawei")
	c.Firmware = platform.DMI(platform.ChassisAssetTag, "HUAWEICLOUD")
	return c
}

// CCE's providerID is the server's UUID alone.
var bareUUID = fact.NewPattern(`^(?P<instance_id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

func cce() platform.Distribution {
	return platform.Distribution{
		Name: "cce", Cloud: "huawei", Managed: true,
		Marker:     platform.Any(platform.Kubelet("-CCE"), platform.Label("node.kubernetes.io/subnetid"), platform.Label("cce.cloud.com/cce-nodepool")),
		PoolLabels: []string{"cce.cloud.com/cce-nodepool"},
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			return []platform.Candidate{{Source: fact.Node, Values: bareUUID.Extract(e.Node.ProviderID)}}
		},
	}
}
