package azure

import (
	"iter"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://learn.microsoft.com/azure/aks/use-labels

var (
	clusterID = fact.NewPattern(`(?i)^\s*/subscriptions/(?P<account_id>[^/]+)/resourceGroups/[^/]+/providers/` +
		`Microsoft\.ContainerService/managedClusters/(?P<cluster>[^/\s]+)/?\s*$`)
	aksIssuer = fact.NewPattern(`^https://(?P<region>[a-z0-9]+)\.oic\.prod-aks\.azure\.[a-z]+/`)

	// A virtual node runs its pods in Container Instances, and has none of AKS's own labels.
	virtualNode = platform.NodeKind{
		Name: "virtual",
		Sign: platform.Both(platform.LabelIs("type", "virtual-kubelet"), platform.Label("kubernetes.azure.com/role")),
	}
	// An unmanaged node has joined the cluster from outside Azure. A virtual node has its label too.
	unmanagedNode = platform.NodeKind{
		Name: "unmanaged", Sign: platform.LabelIs("kubernetes.azure.com/managed", "false"),
	}
)

type aksMetadata struct {
	Data struct{ ClusterResourceID string }
}

// AKS returns Azure Kubernetes Service.
func AKS() platform.Distribution {
	return platform.Distribution{
		Name: "aks", Cloud: "azure", Managed: true,
		Marker: platform.Any(platform.Label("kubernetes.azure.com/node-image-version"),
			platform.Label("kubernetes.azure.com/mode"), platform.LabelIs("kubernetes.azure.com/managedby", "aks"),
			virtualNode.Marker, platform.Issuer(aksIssuer, "AKS"),
			platform.WeakProof("aks", "the machine has an aks-managed tag")),
		PoolLabels: []string{"kubernetes.azure.com/agentpool", "agentpool"}, PoolLabelIsWeakSign: true,
		Object: &platform.Object{
			Ref:   platform.ConfigMap("kube-public", "aks-cluster-metadata"),
			Gives: []fact.Field{fact.Cluster, fact.AccountID},
			Read:  platform.Decode(func(o aksMetadata) fact.Values { return parseClusterID(o.Data.ClusterResourceID) }),
		},
	}
}

// readAKSTags returns what the machine's tags say about AKS, and whether it has any of AKS's.
func readAKSTags(tags iter.Seq2[string, string]) (values fact.Values, found bool) {
	for key, value := range tags {
		name, managed := strings.CutPrefix(strings.ToLower(key), "aks-managed-")
		found = found || managed
		if managed && name == "cluster-name" {
			values[fact.Cluster] = value
		} else if managed && name == "poolname" {
			values[fact.NodePool] = value
		}
	}
	return values, found
}

// namesInGroups parses the cluster's name from each source that has the node resource group.
func namesInGroups(e *platform.Evidence, region, groupInFile string) []platform.Candidate {
	parsed := func(source fact.Source, group string) platform.Candidate {
		return platform.Candidate{
			Source: source, Rank: fact.Parsed, Values: fact.Values{fact.Cluster: clusterFromGroup(group, region)},
		}
	}
	label := e.Node.Label("kubernetes.azure.com/cluster")
	return []platform.Candidate{
		parsed(fact.Metadata, recase(detailsOf(e).resourceGroup, label)),
		parsed(fact.Node, recase(parseVM(e.Node.ProviderID).group, label)),
		parsed(fact.File, groupInFile),
	}
}

// clusterFromGroup reads a node resource group's default name,
// MC_<group>_<cluster>_<region>. Both middle parts may hold underscores, and
// then it is ambiguous.
func clusterFromGroup(group, region string) string {
	parts := strings.Split(group, "_")
	if len(parts) != 4 || !strings.EqualFold(parts[0], "MC") || parts[1] == "" ||
		region == "" || !strings.EqualFold(parts[3], region) {
		return ""
	}
	return parts[2]
}

// recase gives a group's name the letter case that a providerID loses. The
// label has it, but is cut at 63 characters.
func recase(group, label string) string {
	if len(label) <= len(group) && (len(label) == len(group) || len(label) == 63) &&
		strings.EqualFold(group[:len(label)], label) {
		return label + group[len(label):]
	}
	return group
}

// AKSEngine returns AKS engine. AKS has its label too, so AKS is tried first.
func AKSEngine() platform.Distribution {
	return platform.Distribution{
		Name:       "aks-engine",
		Cloud:      "azure",
		Marker:     platform.Label("kubernetes.azure.com/role"),
		PoolLabels: []string{"agentpool"},
	}
}

// parseClusterID returns what the resource ID of an AKS cluster says.
func parseClusterID(id string) fact.Values {
	return clusterID.Extract(id)
}
