package hostproxy

import (
	"path"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// The files that host-proxy adds. None is in a directory of the exporter's
// package, so removing that leaves the services with their proxy.
const (
	// environmentFile has the password, so that the drop-ins, which any user can read, need not.
	environmentFile = "/etc/default/host-proxy"
	// Drop-ins are read in the order of their names, and the last wins.
	dropInName  = "zzzz-host-proxy.conf"
	journalFile = "/var/lib/host-proxy/journal.json"
)

// product is a row of the table of services.
type product struct {
	units []string
	// otherNames is a pattern for the units of an installation that was given a name of its own.
	otherNames string

	// kubernetes is set for a part of a cluster. pods and services are its default ranges.
	kubernetes     bool
	pods, services string
	// clusterFiles are patterns for the files that can name other ranges, another domain, or the API server.
	clusterFiles []string

	// embedsContainerd is set if a variable with the prefix CONTAINERD_ wins for image pulls.
	embedsContainerd bool
	// script, if not empty, is a shell file that the service reads after systemd's settings.
	script string
	// docker takes a proxy from daemon.json too, and stops its containers when it restarts.
	docker bool
	// restartWarning is about what a restart with a new proxy does, and passwordWarning about where a password ends up.
	restartWarning, passwordWarning string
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
			clusterFiles: []string{
				kubeadmManifests + "/kube-*.yaml", "/var/lib/kubelet/config.yaml", "/etc/kubernetes/kubelet.conf",
			},
		},
		{
			units:            []string{"k3s", "k3s-agent"},
			otherNames:       "k3s-*.service",
			kubernetes:       true,
			pods:             "10.42.0.0/16",
			services:         "10.43.0.0/16",
			embedsContainerd: true,
			// The last is AKS Edge Essentials's.
			clusterFiles: []string{
				"/etc/rancher/k3s/config.yaml", "/etc/rancher/k3s/config.yaml.d/*",
				"/var/.eflow/config/k3s/k3s-config.yml",
			},
			passwordWarning: "k3s copies the proxy, password included, into the pods of its Helm jobs, " +
				"where anyone who may read those pods sees it.",
		},
		{
			units:            []string{"rke2-server", "rke2-agent"},
			kubernetes:       true,
			pods:             "10.42.0.0/16",
			services:         "10.43.0.0/16",
			embedsContainerd: true,
			clusterFiles:     []string{"/etc/rancher/rke2/config.yaml", "/etc/rancher/rke2/config.yaml.d/*"},
			restartWarning:   "RKE2 restarts its static pods, so the control plane is down for a moment.",
			passwordWarning: "RKE2 copies the proxy, password included, into its static pods, " +
				"where anyone who may read those pods sees it.",
		},
		{
			units:            []string{"k0scontroller", "k0sworker"},
			kubernetes:       true,
			pods:             "10.244.0.0/16",
			services:         "10.96.0.0/12",
			embedsContainerd: true,
			clusterFiles:     []string{"/etc/k0s/k0s.yaml", "/var/lib/k0s/kubelet.conf"},
		},
		{units: []string{"snap.microk8s.daemon-containerd"}, script: microK8s + "containerd-env"},
		{
			units:      []string{"snap.microk8s.daemon-kubelite"},
			kubernetes: true,
			pods:       "10.1.0.0/16",
			services:   "10.152.183.0/24",
			clusterFiles: []string{
				microK8s + "kube-proxy", microK8s + "kube-apiserver", microK8s + "kubelet",
				microK8s + "../credentials/kubelet.config",
			},
		},
	}
}

const kubeadmManifests = "/etc/kubernetes/manifests"

// runsIn reports whether a unit is one of the product's.
func (p product) runsIn(u host.Unit) bool {
	if slices.Contains(p.units, u.ShortName()) {
		return true
	}
	// A customer's k3s-backup.service has neither the program nor the file that the installer writes.
	fromInstaller := path.Base(u.Program) == p.units[0] ||
		slices.ContainsFunc(u.EnvironmentFiles, func(f host.EnvironmentFile) bool {
			return strings.HasSuffix(f.Path, ".service.env")
		})
	return matches(p.otherNames, u.Name) && fromInstaller && u.Type != "oneshot"
}

// Installations that are named, but not changed, show by a unit or by a running program.
var (
	unknownUnits = []string{"snap.docker.dockerd.service", "snap.k8s.*.service"}
	daemons      = []string{"containerd", "crio", "dockerd", "kubelet", "k0s", "k3s-server", "k3s-agent", "rke2"}
)
