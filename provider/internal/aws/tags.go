package aws

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// maxTags is well above the 50 that a user may put on an instance.
const maxTags = 200

// tag is an instance tag whose value is fetched only if it is needed.
type tag struct {
	key   string
	value func() string
}

// clusterFromTags returns the name of the instance's cluster, and the provider
// that its tag proves. Tags that leave the choice open give no name.
func clusterFromTags(tags []tag) (cluster, proves string) {
	valueOf := func(key string) string {
		for _, t := range tags {
			if t.key == key {
				return t.value()
			}
		}
		return ""
	}
	// Only AWS can write under aws:. Karpenter writes its tag on any cluster.
	if name := valueOf("aws:eks:cluster-name"); name != "" {
		return name, "eks"
	}
	for _, key := range []string{"eks:cluster-name", "eks:eks-cluster-name"} {
		if name := valueOf(key); name != "" {
			return name, ""
		}
	}

	var all, owned []string
	for _, t := range tags {
		if name, ok := strings.CutPrefix(t.key, "kubernetes.io/cluster/"); ok && platform.WithoutStockName(name) != "" {
			all = append(all, name)
			if t.value() == "owned" {
				owned = append(owned, name)
			}
		}
	}
	switch {
	case len(owned) == 1:
		return owned[0], ""
	case len(all) == 1:
		return all[0], ""
	case len(all) == 0:
		return platform.WithoutStockName(valueOf("KubernetesCluster")), ""
	default:
		return "", ""
	}
}
