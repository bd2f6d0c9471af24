package distro

import (
	"regexp"

	ev "github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
)

// All returns the providers. The first whose marker is found wins.
func All() []Distro {
	k3s := ev.Any(ev.ProviderID("k3s://"), ev.Annotation("k3s.io/hostname"), ev.Kubelet("+k3s"))
	k3dNode := regexp.MustCompile(`^k3d-(?P<cluster>.+)-(?:server|agent)-\d+$`)
	hybrid := ev.Any(ev.ProviderID("eks-hybrid://"), ev.LabelIs("eks.amazonaws.com/compute-type", "hybrid"))
	return []Distro{
		{
			Name: "docker-desktop", Local: true, Claims: kindProviderID,
			Marker: ev.Any(ev.OSImage("Docker Desktop"), ev.ProviderID("kind://docker/desktop/")),
		},
		{
			Name: Kind, Local: true, Claims: kindClaims, Object: kubeadmConfig(),
			Marker: ev.Any(ev.ProviderID("kind://"), ev.DMIMatches("product_name", "kind", func(name string) bool { return name == "kind" })),
		},
		{Name: "k3d", Local: true, Marker: ev.Both(k3s, ev.NodeName(k3dNode, "k3d's")), Claims: clusterInNodeName(k3dNode)},
		{Name: "minikube", Local: true, Marker: ev.Label("minikube.k8s.io/version"), Claims: clusterInLabel("minikube.k8s.io/name", `.+`)},

		{Name: "aks-edge", Marker: ev.Annotation("node.aksedge.io/distro"), Offsite: always, Recorded: always, Object: arcConfig()},
		{
			Name: "aks-azure-local", Cloud: "azure-local", Marker: ev.ProviderID("moc://"), Recorded: always, Object: arcConfig(),
			Pool: "kubernetes.azure.com/agentpool",
		},

		{Name: "openshift", Marker: ev.Label("node.openshift.io/os_id"), Object: infrastructure()},
		{Name: "gardener", Marker: ev.Label("worker.gardener.cloud/pool"), Pool: "worker.gardener.cloud/pool", Object: shootInfo()},
		{Name: "kops", Marker: ev.Label("kops.k8s.io/instancegroup"), Pool: "kops.k8s.io/instancegroup"},

		{
			Name: "eks", Cloud: "aws", Managed: true, Offsite: hybrid, Recorded: hybrid, Pool: "eks.amazonaws.com/nodegroup", Claims: eksClaims,
			Marker: ev.Any(ev.Issuer(eksIssuer, "EKS"), hybrid, ev.Label("eks.amazonaws.com/nodegroup"), ev.Label("eks.amazonaws.com/compute-type"),
				ev.Label("alpha.eksctl.io/cluster-name"), ev.Proof("eks", "the instance has the tag aws:eks:cluster-name"),
				ev.Both(ev.Kubelet("-eks-"), ev.On("aws"))), // EKS Distro has such versions anywhere
		},
		{
			Name: "gke", Cloud: "gcp", Managed: true, Pool: "cloud.google.com/gke-nodepool", Claims: gkeClaims,
			Marker: ev.Any(ev.Issuer(gkeIssuer, "GKE"), ev.Label("cloud.google.com/gke-nodepool"),
				ev.Proof("gke", "the instance has the attribute cluster-location")),
		},
		{
			Name: "aks", Cloud: "azure", Managed: true, Pool: "kubernetes.azure.com/agentpool", Object: aksMetadata(),
			Marker: ev.Any(ev.Label("kubernetes.azure.com/node-image-version"), ev.Label("kubernetes.azure.com/agentpool"),
				ev.Label("kubernetes.azure.com/mode"), ev.LabelIs("kubernetes.azure.com/managedby", "aks"),
				ev.Issuer(ev.AKSIssuer, "AKS"), ev.Proof("aks", "the machine has an aks-managed tag")),
		},
		{
			Name: "oke", Cloud: "oracle", Managed: true,
			Marker: ev.Any(ev.Label("oke.oraclecloud.com/"), ev.Proof("oke", "the instance's metadata names an OKE cluster")),
		},
		{
			Name: "ack", Cloud: "alibaba", Managed: true, Marker: ev.Any(ev.Label("ack.aliyun.com"), ev.Kubelet("-aliyun")),
			Claims: clusterInLabel("ack.aliyun.com", `^c[0-9a-f]{32}$`),
		},
		{Name: "tke", Cloud: "tencent", Managed: true, Marker: ev.Any(ev.Label("cloud.tencent.com/node-instance-id"), ev.Kubelet("-tke."))},
		{
			Name: "iks", Cloud: "ibm", Managed: true,
			Marker: ev.Label("ibm-cloud.kubernetes.io/worker-pool-name"), Pool: "ibm-cloud.kubernetes.io/worker-pool-name",
		},
		{
			Name: "doks", Cloud: "digitalocean", Managed: true,
			Marker: ev.Label("doks.digitalocean.com/node-pool-id"), Pool: "doks.digitalocean.com/node-pool",
		},
		{
			Name: "lke", Cloud: "linode", Managed: true, Marker: ev.Label("lke.linode.com/pool-id"), Pool: "lke.linode.com/pool-id",
			Claims: clusterInNodeName(regexp.MustCompile(`^lke(?P<cluster>\d+)-\d+-[0-9a-f]+$`)),
		},
		{Name: "kapsule", Cloud: "scaleway", Managed: true, Marker: ev.Label("k8s.scaleway.com/kapsule")},
		{Name: "vke", Cloud: "vultr", Managed: true, Marker: ev.Label("vke.vultr.com/node-pool"), Pool: "vke.vultr.com/node-pool"},

		// AKS has this label too, and comes first.
		{Name: "aks-engine", Cloud: "azure", Marker: ev.Label("kubernetes.azure.com/role"), Pool: "agentpool"},
		{Name: "rke2", Marker: ev.Any(ev.Annotation("rke2.io/node-args"), ev.ProviderID("rke2://"), ev.Kubelet("+rke2"))},
		{Name: "k3s", Marker: k3s},
		{Name: "microk8s", Marker: ev.LabelIs("microk8s.io/cluster", "true")},
		{Name: "talos", Marker: ev.Any(ev.OSImage("Talos"), ev.Annotation("cluster.talos.dev/node-id"))},
	}
}
