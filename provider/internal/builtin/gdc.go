package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// gdc returns Google Distributed Cloud, which has GKE's pool label and need not be on Google Cloud.
func gdc() platform.Distribution {
	return platform.Distribution{
		Name:       "gdc",
		Marker:     platform.Any(platform.LabelPrefix("baremetal.cluster.gke.io/"), platform.Label("kubernetes.googleapis.com/cluster-name")),
		PoolLabels: []string{"cloud.google.com/gke-nodepool", "baremetal.cluster.gke.io/node-pool"},
		Candidates: platform.ClusterInLabel("kubernetes.googleapis.com/cluster-name"),
	}
}
