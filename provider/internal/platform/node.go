package platform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Node is the part of a Kubernetes Node that says where it runs.
type Node struct {
	// Name is empty if the Node has not been read.
	Name   string
	Labels map[string]string
	// Annotations can hold secrets, such as a join token among k3s's
	// arguments. They are never shown.
	Annotations    map[string]string
	ProviderID     string
	OSImage        string
	KubeletVersion string
}

// Label returns the first of the named labels that has a value.
func (n Node) Label(keys ...string) string {
	for _, key := range keys {
		if value := n.Labels[key]; value != "" {
			return value
		}
	}
	return ""
}

// Values returns what the Node says in the ways that all platforms share.
func (n Node) Values() fact.Values {
	values := fact.Values{
		fact.Region:       n.Label("topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"),
		fact.Zone:         n.Label("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"),
		fact.InstanceType: n.Label("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"),
		fact.CapacityType: CapacityType(n.Label("karpenter.sh/capacity-type")),
		fact.NodePool:     n.Label("karpenter.sh/nodepool", "karpenter.sh/provisioner-name"),
	}
	// Some cloud controllers write a product's name as the type, and AUTO as the zone.
	if slices.Contains([]string{"k3s", "rke2", "k0s", "QCLOUD", "BCC", "scp", "ahv-vm", "Virtual"}, values[fact.InstanceType]) {
		values[fact.InstanceType] = ""
	}
	if strings.EqualFold(values[fact.Zone], "AUTO") {
		values[fact.Zone] = ""
	}
	return values
}

// ClusterAPIName returns the name of the node's cluster object in Cluster API.
func (n Node) ClusterAPIName() string {
	return n.Annotations["cluster.x-k8s.io/cluster-name"]
}

// WithoutStockName returns "" for a name that an installer gives every unnamed cluster.
func WithoutStockName(cluster string) string {
	if slices.Contains([]string{"kubernetes", "cluster.local", "kubekey"}, cluster) {
		return ""
	}
	return cluster
}

// CapacityType translates the clouds' words for how a machine is paid for. A
// word that means neither spot nor on demand gives "".
func CapacityType(word string) string {
	switch word = strings.ToLower(word); {
	case strings.HasPrefix(word, "spot"), strings.HasPrefix(word, "low"), word == "preemptible":
		return fact.Spot
	case word == "on-demand", word == "on_demand", word == "ondemand", word == "regular", word == "standard":
		return fact.OnDemand
	}
	return ""
}

// maxItems limits the size of a page.
const maxItems = 256

// Items lists the Node's fields and labels.
func (n Node) Items() []fact.EvidenceItem {
	items := appendItem(nil, fact.Node, "providerID", n.ProviderID)
	items = appendItem(items, fact.Node, "osImage", n.OSImage)
	items = appendItem(items, fact.Node, "kubeletVersion", n.KubeletVersion)
	for _, key := range slices.Sorted(maps.Keys(n.Labels)) {
		// Feature discovery adds hundreds of labels, none about the node's place.
		if len(items) < maxItems && fact.CheckValue(key) == nil && !strings.HasPrefix(key, "feature.node.kubernetes.io/") {
			items = appendItem(items, fact.Node, key, cmp.Or(n.Labels[key], `""`))
		}
	}
	return items
}
