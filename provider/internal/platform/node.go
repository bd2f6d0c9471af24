package platform

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Node is the part of a Kubernetes Node that says where it runs.
type Node struct {
	// Name is empty if the Node has not been read.
	Name   string
	Labels map[string]string
	// Annotations has only those of Tables.Annotations.
	Annotations    map[string]string
	ProviderID     string
	OSImage        string
	KubeletVersion string
	// Used collects the keys of the labels that have been asked for and found. It may be nil.
	Used *sync.Map
}

// Label returns the first of the named labels that has a value.
func (n Node) Label(keys ...string) string {
	for _, key := range keys {
		if value := n.Labels[key]; value != "" {
			n.use(key)
			return value
		}
	}
	return ""
}

func (n Node) use(key string) {
	if n.Used != nil {
		n.Used.Store(key, true)
	}
}

// HasLabel reports whether the Node has a label, even one with no value.
func (n Node) HasLabel(key string) bool {
	_, found := n.Labels[key]
	if found {
		n.use(key)
	}
	return found
}

// Values returns what the Node says in the ways that all platforms share.
func (n Node) Values() fact.Values {
	values := fact.Values{
		fact.Region:       n.Label("topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"),
		fact.Zone:         n.Label("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"),
		fact.InstanceType: n.Label("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"),
		fact.CapacityType: n.capacityType(),
		fact.NodePool:     n.KarpenterPool(),
	}
	// Some cloud controllers write a product's name as the type, and AUTO as the zone.
	if slices.Contains([]string{"k3s", "rke2", "k0s", "QCLOUD", "BCC", "scp", "ahv-vm", "Virtual"},
		values[fact.InstanceType]) {
		values[fact.InstanceType] = ""
	}
	if strings.EqualFold(values[fact.Zone], "AUTO") {
		values[fact.Zone] = ""
	}
	// Exoscale's writes this word on a node that is outside its cloud.
	for _, f := range []fact.Field{fact.Region, fact.Zone, fact.InstanceType} {
		if values[f] == "external" && strings.HasPrefix(n.ProviderID, "exoscale://") {
			values[f] = ""
		}
	}
	return values
}

// KarpenterPool returns the pool that Karpenter has named. No other label or tag counts beside it.
func (n Node) KarpenterPool() string {
	return n.Label("karpenter.sh/nodepool", "karpenter.sh/provisioner-name")
}

// ClusterAPIName returns the name of the node's cluster object in Cluster API.
func (n Node) ClusterAPIName() string {
	return WithoutStockName(n.Annotations["cluster.x-k8s.io/cluster-name"])
}

// WithoutStockName returns "" for a name that an installer gives every unnamed cluster. Rancher's is "local".
func WithoutStockName(cluster string) string {
	if slices.Contains([]string{"kubernetes", "cluster.local", "kubekey", "local"}, cluster) {
		return ""
	}
	return cluster
}

// maxItems limits the size of a page.
const maxItems = 256

// Items lists the Node's fields and labels. It marks the labels that have given no result.
func (n Node) Items() []fact.EvidenceItem {
	items := appendItem(nil, fact.Node, "providerID", n.ProviderID)
	items = appendItem(items, fact.Node, "osImage", n.OSImage)
	items = appendItem(items, fact.Node, "kubeletVersion", n.KubeletVersion)
	for _, key := range slices.Sorted(maps.Keys(n.Labels)) {
		// Feature discovery adds hundreds of labels, none about the node's place.
		if len(items) < maxItems && fact.CheckValue(key) == nil &&
			!strings.HasPrefix(key, "feature.node.kubernetes.io/") {
			label := appendItem(nil, fact.Node, key, cmp.Or(n.Labels[key], `""`))
			for _, item := range label {
				_, used := cmp.Or(n.Used, &sync.Map{}).Load(key)
				item.Unused = !used
				items = append(items, item)
			}
		}
	}
	return items
}
