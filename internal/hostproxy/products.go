package hostproxy

// The files that host-proxy adds. None is in a directory of the exporter's
// package, so removing that leaves the services with their proxy.
const (
	// environmentFile has the password, so that the drop-ins, which any user can read, need not.
	environmentFile = "/etc/default/host-proxy"
	// Drop-ins are read in the order of their names, and the last wins.
	dropInName  = "zzzz-host-proxy.conf"
	caName      = "host-proxy.crt"
	journalFile = "/var/lib/host-proxy/journal.json"
	lockFile    = "/run/host-proxy.lock"
)

// An installed exporter reads this file by default. Its unit, user and group have one name.
const (
	exporterName      = "cloud_provider_exporter"
	exporterProxyFile = "/etc/cloud_provider_exporter/proxy.env"
)

// product is a row of the table of services.
type product struct {
	units []string

	// kubernetes is set for a part of a cluster. pods and services are its default ranges.
	kubernetes     bool
	pods, services string
	// clusterFiles are patterns for the files that can set other ranges, or another domain.
	clusterFiles []string

	// embedsContainerd is set if a variable with the prefix CONTAINERD_ wins for image pulls.
	embedsContainerd bool
	// script, if not empty, is a shell file that the service reads after systemd's settings.
	script string
	// docker takes a proxy from daemon.json too, and stops its containers when it restarts.
	docker bool
	// warning is about what a restart with a new proxy does.
	warning string
}

// products returns the table, in the order of restarting: a runtime comes before what uses it.
func products() []product {
	const microK8s = "/var/snap/microk8s/current/args/"
	return []product{
		{units: []string{"containerd"}},
		{units: []string{"crio"}},
		{units: []string{"docker"}, docker: true},
		{
			units: []string{"kubelet"}, kubernetes: true, services: "10.96.0.0/12",
			clusterFiles: []string{kubeadmManifests + "/kube-*.yaml", "/var/lib/kubelet/config.yaml"},
		},
		{
			units:            []string{"k3s", "k3s-agent"},
			kubernetes:       true,
			pods:             "10.42.0.0/16",
			services:         "10.43.0.0/16",
			embedsContainerd: true,
			// The last is AKS Edge Essentials's.
			clusterFiles: []string{
				"/etc/rancher/k3s/config.yaml", "/etc/rancher/k3s/config.yaml.d/*",
				"/var/.eflow/config/k3s/k3s-config.yml",
			},
		},
		{
			units:            []string{"rke2-server", "rke2-agent"},
			kubernetes:       true,
			pods:             "10.42.0.0/16",
			services:         "10.43.0.0/16",
			embedsContainerd: true,
			clusterFiles:     []string{"/etc/rancher/rke2/config.yaml", "/etc/rancher/rke2/config.yaml.d/*"},
			warning: "RKE2 copies the proxy, password included, into its static pods, " +
				"where anyone who may read those pods sees it. " +
				"It restarts them, so the control plane is down for a moment.",
		},
		{
			units:            []string{"k0scontroller", "k0sworker"},
			kubernetes:       true,
			pods:             "10.244.0.0/16",
			services:         "10.96.0.0/12",
			embedsContainerd: true,
			clusterFiles:     []string{"/etc/k0s/k0s.yaml"},
		},
		{units: []string{"snap.microk8s.daemon-containerd"}, script: microK8s + "containerd-env"},
		{
			units:        []string{"snap.microk8s.daemon-kubelite"},
			kubernetes:   true,
			pods:         "10.1.0.0/16",
			services:     "10.152.183.0/24",
			clusterFiles: []string{microK8s + "kube-proxy", microK8s + "kube-apiserver", microK8s + "kubelet"},
		},
	}
}

const kubeadmManifests = "/etc/kubernetes/manifests"

// trustStore is a directory for CA certificates, and the command that puts them in force.
type trustStore struct {
	dir    string
	update []string
}

func trustStores() []trustStore {
	return []trustStore{
		{"/etc/pki/ca-trust/source/anchors", []string{"update-ca-trust"}}, // RHEL, Azure Linux
		{"/etc/pki/trust/anchors", []string{"update-ca-certificates"}},    // SUSE
		// Debian and Ubuntu. Without the flag, the links to a certificate that was removed or replaced would stay.
		{"/usr/local/share/ca-certificates", []string{"update-ca-certificates", "--fresh"}},
	}
}
