package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func magnum() platform.Distribution {
	return platform.Distribution{
		Name: "magnum", Cloud: "openstack", Marker: platform.LabelPrefix("magnum.openstack.org/"),
		PoolLabels: []string{"magnum.openstack.org/nodegroup"},
	}
}
