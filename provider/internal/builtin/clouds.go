// Package builtin has the ordered tables of the built-in clouds and distributions.
// A platform has a file of its own only if it needs code. AWS and Azure have packages.
package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Platforms returns both tables.
func Platforms() platform.Tables {
	annotations := platform.Annotations{
		Values: []string{
			"cluster.x-k8s.io/cluster-name", "cluster.x-k8s.io/cluster-namespace", "oci.oraclecloud.com/node-pool-id",
		},
		Markers: []string{
			"cluster.talos.dev/node-id", "infrastructure.cluster.x-k8s.io/upcloud-vm-uuid", "k3s.io/hostname",
			"lke.linode.com/wgip", "node.aksedge.io/distro", "rke.cattle.io/external-ip", "rke.cattle.io/internal-ip",
			"rke2.io/node-args",
		},
	}
	return platform.Tables{
		Clouds: Clouds(), Distributions: Distributions(), PlainObject: kubeadmConfig(), Annotations: annotations,
	}
}

// Clouds returns every cloud. Where two match a machine the earlier wins, so a
// cloud that is built on OpenStack comes before OpenStack.
func Clouds() []platform.Cloud {
	return []platform.Cloud{
		aws.Cloud(),
		gcp(),
		azure.Local(),
		azure.Cloud(),
		oracle(),
		alibaba(),
		tencent(),
		ibm(),
		digitalOcean(),
		hetzner(),
		linode(),
		scaleway(),
		vultr(),
		upCloud(),
		{
			Name:       "civo",
			ProviderID: fact.NewPattern(`^civo://(?P<instance_id>[^/]*)`),
			NodeValues: func(node platform.Node, values fact.Values) fact.Values { // older nodes have only these labels
				return values.Or(fact.Values{fact.Region: node.Label("region"),
					fact.InstanceType: node.Label("kubernetes.civo.com/civo-node-size")})
			},
		},
		exoscale(),
		yandex(),
		{Name: "ionos", ProviderID: fact.NewPattern(`^ionos://(?P<instance_id>[^/]+$)?`)},
		{Name: "nebius", NodeMarker: nebiusNode},
		// The scheme cce is Baidu's, not Huawei's.
		{Name: "baidu", ProviderID: fact.NewPattern(`^cce://(?P<instance_id>[^/]*)`)},
		{Name: "volcengine", ProviderID: fact.NewPattern(`^volcengine://(?P<instance_id>[^/]*)`)},
		{
			Name:       "ucloud",
			ProviderID: fact.NewPattern(`^UCloud://(?P<zone>[^/]*)`),
			NodeValues: func(node platform.Node, values fact.Values) fact.Values {
				return values.Or(fact.Values{fact.InstanceID: node.Label("node.uk8s.ucloud.cn/resource_id")})
			},
		},
		outscale(),
		{Name: "fly"},
		openStackBrand(platform.Cloud{Name: "huawei", Firmware: platform.DMI(platform.ChassisAssetTag, "HUAWEICLOUD"),
			RuledOut: openTelekom}),
		// Only its managed service tells OVHcloud from other OpenStack clouds.
		openStackBrand(platform.Cloud{Name: "ovh", NodeMarker: ovhNode}),
		openStackBrand(platform.Cloud{
			Name:       "samsung",
			Firmware:   platform.DMI(platform.ChassisAssetTag, "Samsung Cloud Platform"),
			ProviderID: fact.NewPattern(`^scp://(?P<instance_id>[^/]*)`),
		}),
		openStack(),
		// VMware's firmware does not name vSphere, because a desktop hypervisor has the same.
		{Name: "vsphere", ProviderID: fact.NewPattern(`^vsphere://(?P<instance_id>[^/]*)`)},
		{
			Name: "nutanix",
			// Nutanix's physical servers have the same vendor.
			Firmware: platform.Both(platform.DMI(platform.SysVendor, "Nutanix"),
				platform.DMI(platform.ProductName, "AHV")),
			ProviderID: fact.NewPattern(`^nutanix://(?P<instance_id>[^/]*)`),
			NodeMarker: platform.LabelPrefix("nutanix.com/prism-"),
		},
		{Name: "proxmox", ProviderID: fact.NewPattern(`^proxmox://(?:(?P<region>[^/]+)/)?(?P<instance_id>[^/]*)`)},
		// The label harvesterhci.io/managed is no proof of Harvester.
		{Name: "harvester", ProviderID: fact.NewPattern(`^harvester://(?P<instance_id>[^/]*)`)},
	}
}
