package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// baidu returns Baidu AI Cloud. The scheme cce is Baidu's, not Huawei's.
func baidu() platform.Cloud {
	return platform.Cloud{
		Name:       "baidu",
		ProviderID: fact.NewPattern(`^cce://(?P<instance_id>[^/]*)`),
	}
}

func baiduCCE() platform.Distribution {
	return platform.Distribution{
		Name: "baidu-cce", Cloud: "baidu", Managed: true,
		Marker:     platform.Any(platform.ProviderID("cce://"), platform.LabelPrefix("cce.baidubce.com/")),
		Candidates: platform.ClusterInLabel("cluster-id"),
	}
}
