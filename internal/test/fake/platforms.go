package fake

import "maps"

// Platforms returns a machine for every provider and cloud, and for the ways in
// which the big ones vary.
func Platforms() map[string]Machine {
	all := Clouds()
	for _, more := range []map[string]Machine{eksPlatforms(), azurePlatforms(), managedPlatforms(), distributions(), nodesAlone(), containers()} {
		maps.Copy(all, more)
	}
	all["gke"] = GKE("europe-west4", "europe-west4-b")
	all["gke-zonal"] = GKE("us-central1-a", "us-central1-f")
	all["generic"] = Machine{Name: "rack4-07", DMI: Files{"sys_vendor": "Dell Inc.", "product_name": "PowerEdge R660"}}
	return all
}

// Joined returns the machine as a Kubernetes node.
func (m Machine) Joined(node Node, objects Files) Machine {
	m.Node, m.Objects = &node, objects
	return m
}

// Named returns the machine under another name.
func (m Machine) Named(name string) Machine {
	m.Name = name
	return m
}

// Tagged returns an instance whose cluster only DescribeInstances can name.
func Tagged() EC2 {
	i := Instance()
	i.Role, i.Tags = true, Labels{"aws:eks:cluster-name": "Payments"}
	return i
}

func eksPlatforms() map[string]Machine {
	visible, oneHop, local := Tagged(), Instance(), Tagged()
	visible.TagsInMetadata, visible.Spot = true, true
	oneHop.OneHop = true
	local.Region, local.Zone = "us-west-2", "us-west-2-lax-1a"
	hidden := oneHop.EKS().Named("ip-10-0-2-44")
	hidden.Args = []string{"--cluster-name=Payments"}
	auto := local.EKS()
	auto.Node.Labels = Labels{"eks.amazonaws.com/compute-type": "auto", "karpenter.sh/nodepool": "general-purpose"}
	return map[string]Machine{
		"eks":           visible.EKS(),
		"eks-api":       Tagged().EKS(),
		"eks-hop-limit": hidden,
		"eks-auto-mode": auto,
		"eks-fargate": Instance().EKS().Named("fargate-ip-10-0-3-9").Joined(Node{
			ProviderID: "aws:///eu-west-1c/6a1b/fargate-ip-10-0-3-9", Labels: Labels{"eks.amazonaws.com/compute-type": "fargate"},
		}, nil),
		"eks-hybrid": onHardware("mi-0c8f", Node{ProviderID: "eks-hybrid:///eu-west-1/Payments/mi-0c8f"}, nil),
	}
}

func azurePlatforms() map[string]Machine {
	pool := VM()
	pool.Group, pool.ScaleSet = "MC_shop_Storefront_westeurope", true
	stated, tagged := pool.AKS(), pool
	stated.Objects = ConfigMap("kube-public", "aks-cluster-metadata", Files{"clusterResourceId": aksID("Storefront")})
	tagged.Tags = "aks-managed-cluster-name:Storefront;aks-managed-poolName:system"
	hub := Stamp().VM
	hub.Version = "2019-03-11"
	return map[string]Machine{
		"aks":             stated,
		"aks-tag":         tagged.AKS(),
		"aks-group":       pool.AKS(),
		"azure-stack-hub": hub.Machine(),
		"aks-engine":      Stamp().Machine(),
		"gardener": hub.Machine().Joined(Node{Labels: Labels{"worker.gardener.cloud/pool": "cpu"}},
			ConfigMap("kube-system", "shoot-info", Files{"shootName": "line-b", "region": "plant1"})),
		"aks-edge":         onHardware("press-04-ledge", Node{Kubelet: "v1.32.6+k3s1", Annotations: Labels{"node.aksedge.io/distro": "k3s"}}, Arc("press-04")),
		"aks-edge-offline": onHardware("press-05-ledge", Node{Annotations: Labels{"node.aksedge.io/distro": "k3s"}}, nil),
		"aks-azure-local":  VM().Machine().Named("moc-l9ab2").Joined(Node{ProviderID: "moc://moc-l9ab2"}, Arc("warehouse")),
	}
}

func managedPlatforms() map[string]Machine {
	c := Clouds()
	ibm, doks := c["ibm"], c["digitalocean"]
	ibm.Args = nil
	doks.Metadata = Files{"/metadata/v1.json": `{"droplet_id":2756294,"region":"ams3","tags":["k8s","k8s:bd5f5959-5e1e-4205-a714-a914373942af"]}`}
	return map[string]Machine{
		"oke": c["oracle"].Joined(Node{ProviderID: "ocid1.instance.oc1.phx.anyhq", Labels: Labels{"oke.oraclecloud.com/node.info.private_subnet": "true"}}, nil),
		"ack": c["alibaba"].Joined(Node{ProviderID: "cn-hangzhou.i-bp13znx0m", Labels: Labels{"ack.aliyun.com": "c82e6987e2961451182edacd74faf0123"}}, nil),
		"tke": c["tencent"].Joined(Node{
			ProviderID: "qcloud:///100003/ins-9bxebleo", Kubelet: "v1.32.2-tke.4", Labels: Labels{}.Placed("gz", "100003", "QCLOUD"),
		}, nil),
		"iks": ibm.Joined(Node{
			ProviderID: "ibm://aa2432b1///cq4b0r8d0jq1/kube-cq4b0r8d0jq1-w1", Labels: Labels{"ibm-cloud.kubernetes.io/worker-pool-name": "default"},
		}, nil),
		"doks": doks.Joined(Node{
			ProviderID: "digitalocean://2756294",
			Labels:     Labels{"doks.digitalocean.com/node-pool-id": "cdda885e", "doks.digitalocean.com/node-pool": "web"}.Placed("ams3", "", "s-2vcpu-4gb"),
		}, nil),
		"lke":     c["linode"].Named("lke18237-26941-60e6a4b1").Joined(Node{ProviderID: "linode://53120987", Labels: Labels{"lke.linode.com/pool-id": "26941"}}, nil),
		"kapsule": c["scaleway"].Joined(Node{ProviderID: "scaleway://instance/fr-par-2/5a33b4ab", Labels: Labels{"k8s.scaleway.com/kapsule": "0c4e", "k8s.scaleway.com/pool-name": "web"}}, nil),
		"vke":     c["vultr"].Joined(Node{ProviderID: "vultr://36e9cf60", Labels: Labels{"vke.vultr.com/node-pool": "main"}.Placed("ewr", "", "vc2-2c-4gb")}, nil),
	}
}

func distributions() map[string]Machine {
	c := Clouds()
	k3s := Node{
		ProviderID: "k3s://node-1", Kubelet: "v1.34.1+k3s1", Labels: Labels{}.Placed("", "", "k3s"),
		Annotations: Labels{"k3s.io/node-args": `["--token","` + Secret + `"]`},
	}
	kubeadm := func(name string) Files {
		return ConfigMap("kube-system", "kubeadm-config", Files{"ClusterConfiguration": "kind: ClusterConfiguration\nclusterName: " + name + "\n"})
	}
	return map[string]Machine{
		"kind":           onHardware("dev-control-plane", Node{ProviderID: "kind://docker/dev/dev-control-plane"}, nil),
		"kind-on-cloud":  c["aws"].Named("ci-worker2").Joined(Node{ProviderID: "kind://podman/ci/ci-worker2"}, nil),
		"docker-desktop": onHardware("desktop-control-plane", Node{ProviderID: "kind://docker/desktop/desktop-control-plane"}, nil),
		"k3d":            onHardware("k3d-my-lab-agent-0", k3s, nil),
		"minikube":       onHardware("minikube", Node{Labels: Labels{"minikube.k8s.io/version": "v1.37.0", "minikube.k8s.io/name": "trial"}}, nil),
		"k3s":            c["hetzner"].Joined(k3s, nil),
		"rke2":           c["openstack"].Joined(Node{ProviderID: "openstack://RegionOne/d8e02d56", Annotations: Labels{"rke2.io/node-args": "[]"}}, nil),
		"microk8s":       onHardware("nuc", Node{Labels: Labels{"microk8s.io/cluster": "true"}}, nil),
		"talos":          c["upcloud"].Joined(Node{OSImage: "Talos (v1.11.3)", Annotations: Labels{"cluster.x-k8s.io/cluster-name": "metal"}}, nil),
		"kops":           GCE("europe-west4-a", Files{"cluster-name": "k8s.acme.example"}).Joined(Node{Labels: Labels{"kops.k8s.io/instancegroup": "nodes"}}, nil),
		"openshift": c["aws"].Joined(Node{Labels: Labels{"node.openshift.io/os_id": "rhel"}}, Files{
			"/apis/config.openshift.io/v1/infrastructures/cluster": `{"metadata":{"name":"cluster"},"status":{"infrastructureName":"ocp-x7k2p"}}`,
		}),
		"vsphere":         onHardware("esx-w1", Node{ProviderID: "vsphere://4237558d", Labels: Labels{}.Placed("dc1", "rack-a", "")}, kubeadm("onprem")),
		"kubeadm-unnamed": onHardware("rack4-08", Node{}, kubeadm("kubernetes")),
	}
}

func onHardware(name string, node Node, objects Files) Machine {
	return Machine{Name: name, DMI: Files{"sys_vendor": "Supermicro"}}.Joined(node, objects)
}
