package platform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// CapacityType translates the clouds' words for how a machine is paid for. A
// word that means neither spot nor on demand gives "".
func CapacityType(word string) string {
	switch word = strings.ToLower(word); {
	case strings.HasPrefix(word, "spot"), strings.HasPrefix(word, "low"), word == "preemptible":
		return fact.Spot
	case slices.Contains([]string{"on-demand", "on_demand", "ondemand", "od", "regular", "standard", "nospot"}, word):
		return fact.OnDemand
	}
	return ""
}

// capacityType reads the labels of the clouds' controllers, of installers and of autoscalers. Spot wins.
func (n Node) capacityType() string {
	// On Karpenter's nodes the others come from the owner's NodePool, and can be random.
	if word := n.Label("karpenter.sh/capacity-type"); word != "" {
		return CapacityType(word)
	}
	// CAST AI leaves its spot label on the on-demand machine that stands in for a spot one.
	if n.Label("scheduling.cast.ai/spot-fallback") == "true" {
		return fact.OnDemand
	}
	// These mean spot with any value but false, and with none.
	for _, key := range []string{
		"cluster.x-k8s.io/interruptible", "machine.openshift.io/interruptible-instance", "scheduling.cast.ai/spot",
		"node-role.kubernetes.io/spot-worker", // kOps
		"k8c.io/aws-spot",                     // Kubermatic
		"cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible",
		"oci.oraclecloud.com/oke-is-preemptible", "yandex.cloud/preemptible", "nebius.com/preemptible",
	} {
		if n.HasLabel(key) && !strings.EqualFold(n.Labels[key], "false") {
			return fact.Spot
		}
	}

	var found string
	for _, key := range []string{
		"eks.amazonaws.com/capacityType", "cloud.google.com/gke-provisioning",
		"kubernetes.azure.com/scalesetpriority", "kubernetes.azure.com/priority", "node.alibabacloud.com/spot-strategy",
		"spotinst.io/node-lifecycle", "node.kubernetes.io/lifecycle",
		"node-lifecycle", // eksctl
	} {
		capacity := CapacityType(n.Labels[key])
		if capacity != "" {
			n.use(key)
		}
		if capacity == fact.Spot {
			return capacity
		}
		found = cmp.Or(found, capacity)
	}
	if strings.EqualFold(n.Label("oci.oraclecloud.com/oke-is-preemptible", "yandex.cloud/preemptible"), "false") {
		return fact.OnDemand
	}
	return found
}
