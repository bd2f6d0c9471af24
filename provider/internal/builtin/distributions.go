package builtin

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Markers that more than one row uses.
var (
	k3sNode = platform.Any(platform.ProviderID("k3s://"),
		platform.Annotation("k3s.io/hostname"), platform.Kubelet("+k3s"))
	cceNode = platform.Any(platform.Kubelet("-CCE"), platform.Label("node.kubernetes.io/subnetid"),
		platform.Label("cce.cloud.com/cce-nodepool"))
	canonicalNode = platform.Label("k8sd.io/role")
	minikubeNode  = platform.LabelPrefix("minikube.k8s.io/")
	nebiusNode    = platform.LabelPrefix("nebius.com/")
	ovhNode       = platform.Label("node.k8s.ovh/type")
)

var (
	ackClusterID = fact.NewPattern(`^c[0-9a-f]{32}$`)
	// CCE's providerID is the server's UUID alone.
	bareUUID           = fact.NewPattern(`^(?P<instance_id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	k3dName            = fact.NewPattern(`^k3d-(?P<cluster>.+)-(?:server|agent)-\d+$`)
	lkeName            = fact.NewPattern(`^lke(?P<cluster>\d+)-\d+-[0-9a-f]+$`)
	rancherDesktopName = fact.NewPattern(`^lima-rancher-desktop$`)
)

type shootInfo struct {
	Data struct{ ShootName, Region string }
}

// Distributions returns every distribution. The first whose marker is found wins.
func Distributions() []platform.Distribution {
	return []platform.Distribution{
		// Containers outside Kubernetes.
		azure.ContainerApps(),
		aws.ECS(),
		aws.Lambda(),
		cloudFunctions(),
		cloudRun(),
		appEngine(),
		azure.Functions(),
		azure.AppService(),
		{
			Name: "fly", Cloud: "fly", Container: true, HostHidden: platform.Always,
			Marker: platform.OutsidePod(platform.Variable("FLY_MACHINE_ID")),
			Candidates: func(e *platform.Evidence) []platform.Candidate {
				// Not PRIMARY_REGION, which is a setting of the app.
				return []platform.Candidate{
					{Source: fact.Environment, Values: fact.Values{fact.Region: e.Env("FLY_REGION"),
						fact.InstanceID: e.Env("FLY_MACHINE_ID")}},
				}
			},
		},

		// On a developer's machine.
		{
			Name: "docker-desktop", Local: true,
			Marker:     platform.Any(platform.OSImage("Docker Desktop"), platform.ProviderID("kind://docker/desktop/")),
			Candidates: kindProviderID, // its newer mode runs kind
		},
		{
			Name: "rancher-desktop", Local: true,
			Marker: platform.Both(k3sNode, platform.Any(platform.OSImage("Rancher Desktop"),
				platform.NodeName(rancherDesktopName, "Rancher Desktop's"))),
		},
		kind(),
		{
			Name: "k3d", Local: true, Candidates: platform.ClusterInNodeName(k3dName),
			Marker: platform.Both(k3sNode, platform.Any(platform.OSImage("K3s "), platform.NodeName(k3dName, "k3d's"))),
		},
		{
			Name: "minikube", Local: true, Marker: minikubeNode,
			Candidates: platform.ClusterInLabel("minikube.k8s.io/name"),
		},

		// These can carry the markers of a managed service.
		azure.AKSEdge(),
		azure.AKSOnLocal(),
		// Google Distributed Cloud has GKE's pool label, and need not be on Google Cloud.
		{
			Name: "gdc",
			Marker: platform.Any(platform.LabelPrefix("baremetal.cluster.gke.io/"),
				platform.Label("kubernetes.googleapis.com/cluster-name")),
			PoolLabels: []string{"cloud.google.com/gke-nodepool", "baremetal.cluster.gke.io/node-pool"},
			Candidates: platform.ClusterInLabel("kubernetes.googleapis.com/cluster-name"),
		},
		aws.EKSAnywhere(),
		openShift(),
		{
			Name:       "gardener",
			Marker:     platform.Label("worker.gardener.cloud/pool"),
			PoolLabels: []string{"worker.gardener.cloud/pool"},
			Object: &platform.Object{
				Ref: platform.ConfigMap("kube-system", "shoot-info"), Gives: []fact.Field{fact.Cluster, fact.Region},
				Read: platform.Decode(func(o shootInfo) fact.Values {
					return fact.Values{fact.Cluster: o.Data.ShootName, fact.Region: o.Data.Region}
				}),
			},
		},
		{
			Name:       "kops",
			Marker:     platform.Label("kops.k8s.io/instancegroup"),
			PoolLabels: []string{"kops.k8s.io/instancegroup"},
		},

		// Managed services.
		aws.EKS(),
		gke(),
		azure.AKS(),
		{
			Name: "oke", Cloud: "oracle", Managed: true,
			Marker: platform.Any(platform.LabelPrefix("oke.oraclecloud.com/"),
				platform.WeakProof("oke", "the instance's metadata names an OKE cluster")),
			PoolLabels: []string{"oke.oraclecloud.com/pool.name"},
		},
		{
			Name: "ack", Cloud: "alibaba", Managed: true,
			Marker:     platform.Any(platform.Label("ack.aliyun.com"), platform.Kubelet("-aliyun")),
			PoolLabels: []string{"alibabacloud.com/nodepool-id"},
			Candidates: func(e *platform.Evidence) []platform.Candidate {
				return []platform.Candidate{
					platform.ClusterName(fact.Node, ackClusterID.Find(e.Node.Label("ack.aliyun.com"))),
				}
			},
		},
		{
			Name: "tke", Cloud: "tencent", Managed: true,
			Marker:     platform.Any(platform.Label("cloud.tencent.com/node-instance-id"), platform.Kubelet("-tke.")),
			PoolLabels: []string{"tke.cloud.tencent.com/nodepool-id"},
		},
		{
			Name: "iks", Cloud: "ibm", Managed: true,
			Marker:     platform.Label("ibm-cloud.kubernetes.io/worker-pool-name"),
			PoolLabels: []string{"ibm-cloud.kubernetes.io/worker-pool-name"},
		},
		{
			Name: "doks", Cloud: "digitalocean", Managed: true,
			Marker:     platform.LabelPrefix("doks.digitalocean.com/"),
			PoolLabels: []string{"doks.digitalocean.com/node-pool", "doks.digitalocean.com/node-pool-id"},
		},
		{
			Name: "lke", Cloud: "linode", Managed: true,
			Marker: platform.Any(platform.Label("lke.linode.com/pool-id"),
				platform.Annotation("lke.linode.com/wgip")),
			PoolLabels: []string{"lke.linode.com/pool-id"},
			Candidates: platform.ClusterInNodeName(lkeName),
		},
		{
			Name: "kapsule", Cloud: "scaleway", Managed: true,
			Marker:     platform.Label("k8s.scaleway.com/kapsule"),
			PoolLabels: []string{"k8s.scaleway.com/pool-name", "k8s.scaleway.com/pool"},
			Candidates: platform.ClusterInLabel("k8s.scaleway.com/kapsule"),
		},
		{
			Name: "vke", Cloud: "vultr", Managed: true,
			Marker:     platform.LabelPrefix("vke.vultr.com/"),
			PoolLabels: []string{"vke.vultr.com/node-pool"},
		},
		{
			Name: "cce", Cloud: "huawei", Managed: true,
			Marker:     cceNode,
			PoolLabels: []string{"cce.cloud.com/cce-nodepool"},
			Candidates: func(e *platform.Evidence) []platform.Candidate {
				return []platform.Candidate{{Source: fact.Node, Values: bareUUID.Extract(e.Node.ProviderID)}}
			},
		},
		{Name: "mks", Cloud: "ovh", Managed: true, Marker: ovhNode, PoolLabels: []string{"nodepool"}},
		{
			Name: "civo-k8s", Cloud: "civo", Managed: true,
			Marker:     platform.LabelPrefix("kubernetes.civo.com/"),
			PoolLabels: []string{"kubernetes.civo.com/civo-node-pool"},
		},
		{
			Name: "sks", Cloud: "exoscale", Managed: true,
			Marker:     platform.Label("node.exoscale.net/nodepool-id"),
			PoolLabels: []string{"node.exoscale.net/nodepool-id"},
		},
		{
			Name: "yandex-k8s", Cloud: "yandex", Managed: true,
			Marker:     platform.LabelPrefix("yandex.cloud/"),
			PoolLabels: []string{"yandex.cloud/node-group-id"},
		},
		{
			Name: "ionos-k8s", Cloud: "ionos", Managed: true,
			Marker: platform.Any(platform.LabelPrefix("enterprise.cloud.ionos.com/"),
				platform.LabelPrefix("cloud.ionos.com/")),
			PoolLabels: []string{"cloud.ionos.com/nodepool-name"},
		},
		{
			Name: "nebius-k8s", Cloud: "nebius", Managed: true,
			Marker:     nebiusNode,
			PoolLabels: []string{"nebius.com/node-group-id"},
		},
		{
			Name: "baidu-cce", Cloud: "baidu", Managed: true,
			Marker:     platform.Any(platform.ProviderID("cce://"), platform.LabelPrefix("cce.baidubce.com/")),
			Candidates: platform.ClusterInLabel("cluster-id"),
		},
		// It implies no cloud, because it also runs on premises.
		{
			Name: "volcengine-vke", Managed: true,
			Marker:     platform.Any(platform.LabelPrefix("cluster.vke.volcengine.com/"), platform.Kubelet("-vke.")),
			PoolLabels: []string{"cluster.vke.volcengine.com/machinepool-name"},
			Candidates: platform.ClusterInLabel("cluster.vke.volcengine.com/cluster-name"),
		},
		{
			Name: "uk8s", Cloud: "ucloud", Managed: true,
			Marker: platform.Any(platform.ProviderID("UCloud://"), platform.LabelPrefix("node.uk8s.ucloud.cn/")),
		},
		{
			Name: "samsung-ske", Cloud: "samsung", Managed: true,
			Marker: platform.Any(platform.ProviderID("scp://"), platform.Kubelet("-ske.p"),
				platform.Label("cloud.samsungsds.com/nodepool")),
			PoolLabels: []string{"cloud.samsungsds.com/nodepool"},
		},

		// A managed service can be built on one of these.
		azure.AKSEngine(),
		{
			Name: "tanzu",
			Marker: platform.Any(platform.Kubelet("+vmware."), platform.LabelPrefix("run.tanzu.vmware.com/"),
				platform.LabelPrefix("pks-system/")),
			PoolLabels: []string{"vks.vmware.com/nodepool"},
		},
		{
			Name: "kubermatic",
			Marker: platform.Any(platform.Label("system/cluster"), platform.Label("system/project"),
				platform.Label("machine-controller/owned-by")),
			Candidates: platform.ClusterInLabel("system/cluster"),
		},
		{
			Name: "magnum", Cloud: "openstack", Marker: platform.LabelPrefix("magnum.openstack.org/"),
			PoolLabels: []string{"magnum.openstack.org/nodegroup"},
		},
		{
			Name:       "deckhouse",
			Marker:     platform.Label("node.deckhouse.io/group"),
			PoolLabels: []string{"node.deckhouse.io/group"},
		},
		{
			Name: "charmed",
			Marker: platform.Any(
				platform.When(fact.Node, "the Node's label juju-charm names a Kubernetes charm",
					func(e *platform.Evidence) bool {
						return strings.HasPrefix(e.Node.Label("juju-charm"), "kubernetes-")
					}),
				// Juju also deploys Canonical Kubernetes.
				platform.Both(platform.Label("juju.io/cloud"),
					platform.Not(canonicalNode, "it is not Canonical Kubernetes"))),
		},
		{Name: "canonical-k8s", Marker: canonicalNode},
		// Mirantis Kubernetes Engine.
		{Name: "mke", Marker: platform.Any(platform.Kubelet("-mirantis-"), platform.LabelPrefix("com.docker.ucp."))},
		{Name: "kurl", Marker: platform.Label("kurl.sh/cluster")},
		{
			Name: "rke2",
			Marker: platform.Any(platform.Annotation("rke2.io/node-args"),
				platform.ProviderID("rke2://"), platform.Kubelet("+rke2")),
		},
		{
			Name: "rke",
			Marker: platform.Any(platform.Annotation("rke.cattle.io/internal-ip"),
				platform.Annotation("rke.cattle.io/external-ip")),
		},
		{
			Name:   "k3s",
			Marker: k3sNode,
		},
		{Name: "k0s", Marker: platform.Kubelet("+k0s")},
		{Name: "microk8s", Marker: platform.LabelIs("microk8s.io/cluster", "true")},
		{
			Name:   "talos",
			Marker: platform.Any(platform.OSImage("Talos"), platform.Annotation("cluster.talos.dev/node-id")),
		},
	}
}
