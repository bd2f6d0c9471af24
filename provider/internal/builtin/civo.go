package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func civo() platform.Cloud {
	return platform.Cloud{
		Name:       "civo",
		ProviderID: fact.NewPattern(`^civo://(?P<instance_id>[^/]*)`),
		NodeValues: func(node platform.Node, values fact.Values) fact.Values { // older nodes have only these labels
			return values.Or(fact.Values{fact.Region: node.Label("region"), fact.InstanceType: node.Label("kubernetes.civo.com/civo-node-size")})
		},
	}
}

func civoK8s() platform.Distribution {
	return platform.Distribution{
		Name: "civo-k8s", Cloud: "civo", Managed: true,
		Marker:     platform.LabelPrefix("kubernetes.civo.com/"),
		PoolLabels: []string{"kubernetes.civo.com/civo-node-pool"},
	}
}
