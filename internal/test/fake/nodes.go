package fake

// nodesAlone returns the platforms that their Node is enough to recognise. None
// has a metadata service that answers.
func nodesAlone() map[string]Machine {
	return map[string]Machine{
		"cce": onHardware("node-1", Node{
			ProviderID: "7c9e6679-7425-40de-944b-e07fc1f90ae7", Kubelet: "v1.31.4-r0-CCE25.3.1",
			Labels: Labels{"cce.cloud.com/cce-nodepool": "web"}.Placed("ap-southeast-3", "ap-southeast-3a", "c7.large.2"),
		}, nil),
		"mks": onHardware("node-1", Node{
			ProviderID: "openstack:///d8e02d56",
			Labels:     Labels{"node.k8s.ovh/type": "standard", "nodepool": "web"}.Placed("GRA11", "nova", "b3-8"),
		}, nil),
		"civo-k8s": onHardware("node-1", Node{
			ProviderID: "k3s://node-1", Kubelet: "v1.31.6+k3s1",
			Labels: Labels{"kubernetes.civo.com/civo-node-pool": "p-41", "kubernetes.civo.com/civo-node-size": "g4s.kube.small", "region": "LON1"}.Placed("", "", "k3s"),
		}, nil),
		"sks": onHardware("node-1", Node{
			ProviderID: "exoscale://5b1f0c2e",
			Labels:     Labels{"node.exoscale.net/nodepool-id": "9d2a"}.Placed("de-fra-1", "", ""),
		}, nil),
		"yandex-k8s": onHardware("node-1", Node{
			ProviderID: "yandex://fhm3k2l9",
			Labels:     Labels{"yandex.cloud/node-group-id": "cat7b", "yandex.cloud/preemptible": "true"}.Placed("", "ru-central1-b", "standard-v3"),
		}, nil),
		"ionos-k8s":  onHardware("node-1", Node{Labels: Labels{"cloud.ionos.com/nodepool-name": "web"}.Placed("de-txl", "AUTO", "")}, nil),
		"nebius-k8s": onHardware("node-1", Node{Labels: Labels{"nebius.com/node-group-id": "mk8snodegroup-e0c4"}.Placed("eu-west1", "", "cpu-e2")}, nil),
		"baidu-cce":  onHardware("node-1", Node{ProviderID: "cce://i-Zq81xK2p", Labels: Labels{"cluster-id": "cce-5n7w2k"}.Placed("bj", "zoneD", "BCC")}, nil),
		"volcengine-vke": onHardware("node-1", Node{
			ProviderID: "volcengine://i-ybq4", Kubelet: "v1.30.4-vke.7",
			Labels: Labels{"cluster.vke.volcengine.com/cluster-name": "cc9k2", "cluster.vke.volcengine.com/machinepool-name": "pc7m1"},
		}, nil),
		"volcengine-on-premises": onHardware("node-1", Node{Kubelet: "v1.28.3-vke.2"}, nil),
		"uk8s": onHardware("node-1", Node{
			ProviderID: "UCloud://cn-bj2-04//uk8s-x1-n-1",
			Labels:     Labels{"node.uk8s.ucloud.cn/resource_id": "uhost-k3n9"}.Placed("cn-bj2", "", ""),
		}, nil),
		"samsung-ske": onHardware("node-1", Node{
			ProviderID: "scp://INSTANCE-7Hq2", Kubelet: "v1.29.8-ske.p2", Annotations: Labels{"cluster.x-k8s.io/cluster-name": "line-a"},
			Labels: Labels{"cloud.samsungsds.com/nodepool": "web"}.Placed("KR-WEST-2", "", "scp"),
		}, nil),
		"aks-virtual-node": onHardware("node-1", Node{
			Labels: Labels{"type": "virtual-kubelet", "kubernetes.azure.com/role": "agent", "kubernetes.azure.com/managed": "false"},
		}, nil),
		"gdc": onHardware("node-1", Node{
			ProviderID: "baremetal://192.0.2.9",
			Labels:     Labels{"baremetal.cluster.gke.io/node-pool": "rack-b", "cloud.google.com/gke-nodepool": "rack-b"},
		}, nil),
		"gdc-on-vmware": onHardware("node-1", Node{ProviderID: "vsphere://4237558d", Labels: Labels{"kubernetes.googleapis.com/cluster-name": "depot"}}, nil),
		"eks-anywhere": onHardware("node-1", Node{
			ProviderID: "vsphere://4237558d", Kubelet: "v1.31.2-eks-5e0fdde", Annotations: Labels{"cluster.x-k8s.io/cluster-name": "line-a", "cluster.x-k8s.io/cluster-namespace": "eksa-system"},
		}, nil),
		"tanzu": onHardware("node-1", Node{
			ProviderID: "aws:///eu-west-1a/i-0c1d2e", Kubelet: "v1.30.1+vmware.1", Annotations: Labels{"cluster.x-k8s.io/cluster-name": "line-a"},
			Labels: Labels{"vks.vmware.com/nodepool": "np1"},
		}, nil),
		"kubermatic":      onHardware("node-1", Node{ProviderID: "hcloud://8812", Labels: Labels{"system/cluster": "w7x2k9"}.Placed("", "nbg1-dc3", "cx32")}, nil),
		"magnum":          onHardware("node-1", Node{ProviderID: "openstack:///d8e02d56", Labels: Labels{"magnum.openstack.org/nodegroup": "default-worker"}}, nil),
		"deckhouse":       onHardware("node-1", Node{ProviderID: "yandex://fhm3k2l9", Labels: Labels{"node.deckhouse.io/group": "front"}}, nil),
		"charmed":         onHardware("node-1", Node{Labels: Labels{"juju-charm": "kubernetes-worker", "juju.io/cloud": "ec2"}.Placed("", "us-east-2b", "")}, nil),
		"canonical-k8s":   onHardware("node-1", Node{Labels: Labels{"k8sd.io/role": "worker", "juju-charm": "k8s-worker"}}, nil),
		"mke":             onHardware("node-1", Node{Kubelet: "v1.30.5-mirantis-2"}, nil),
		"kurl":            onHardware("node-1", Node{Labels: Labels{"kurl.sh/cluster": "true"}}, nil),
		"rke":             onHardware("node-1", Node{Annotations: Labels{"rke.cattle.io/internal-ip": "192.0.2.9"}}, nil),
		"k0s":             onHardware("node-1", Node{Kubelet: "v1.33.2+k0s"}, nil),
		"rancher-desktop": onHardware("lima-rancher-desktop", Node{Kubelet: "v1.33.2+k3s1"}, nil),
		"nutanix":         onHardware("node-1", Node{ProviderID: "nutanix://2f6c", Labels: Labels{}.Placed("central", "element-1", "ahv-vm")}, nil),
		"proxmox":         onHardware("node-1", Node{ProviderID: "proxmox://lab/104", Labels: Labels{}.Placed("", "pve-2", "4VCPU-8GB")}, nil),
		"harvester":       onHardware("node-1", Node{ProviderID: "harvester://8e1d", Kubelet: "v1.33.2+rke2r1"}, nil),
	}
}
