package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func uCloud() platform.Cloud {
	return platform.Cloud{
		Name:       "ucloud",
		ProviderID: fact.NewPattern(`^UCloud://(?P<zone>[^/]*)`),
		NodeValues: func(node platform.Node, values fact.Values) fact.Values {
			return values.Or(fact.Values{fact.InstanceID: node.Label("node.uk8s.ucloud.cn/resource_id")})
		},
	}
}

func uk8s() platform.Distribution {
	return platform.Distribution{
		Name: "uk8s", Cloud: "ucloud", Managed: true,
		Marker: platform.Any(platform.ProviderID("UCloud://"), platform.LabelPrefix("node.uk8s.ucloud.cn/")),
	}
}
