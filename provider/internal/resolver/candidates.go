package resolver

import (
	"cmp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// candidates returns every value that the evidence offers. They have not been checked.
func (d *detection) candidates() []platform.Candidate {
	id := d.id
	var all []platform.Candidate
	if id.distribution.Candidates != nil {
		all = id.distribution.Candidates(id.evidence)
	}
	if !id.hostHidden {
		for _, c := range d.hostCandidates() {
			if id.distribution.Container {
				c.Values[fact.Cluster] = ""
			}
			all = append(all, c)
		}
	}
	if id.cloud != nil && id.cloud.Normalize != nil {
		for i := range all {
			id.cloud.Normalize(id.evidence, &all[i].Values)
		}
	}
	return append(all, platform.Candidate{Source: fact.Override, Values: d.config.Overrides})
}

// hostCandidates returns what the machine and its cluster say.
func (d *detection) hostCandidates() []platform.Candidate {
	cloud, dist, e := d.id.cloud, d.id.distribution, d.id.evidence
	node := platform.Candidate{Source: fact.Node, Values: d.nodeValues()}
	clusterAPI := platform.ClusterName(fact.Node, e.Node.ClusterAPIName())
	if dist.Managed { // the service's own name for the cluster can differ
		clusterAPI.Rank = fact.LastResort
	}
	if dist.IgnoreNodeLabels.In(e) {
		node.Values[fact.Cluster], node.Values[fact.Region], node.Values[fact.AccountID] = "", "", ""
		clusterAPI.Values = fact.Values{}
	}
	all := []platform.Candidate{
		{Source: fact.Metadata, Values: e.Metadata.Values},
		clusterAPI,
		node,
		{Source: fact.ClusterObject, Values: e.Object},
		{Source: fact.CloudAPI, Values: e.API.Values},
	}
	if cloud != nil && cloud.Candidates != nil {
		all = append(all, cloud.Candidates(e)...)
	}
	if dist.Local {
		all = append(all, platform.Candidate{Source: fact.Default, Values: fact.Values{fact.Region: "local"}})
	}
	return all
}

func (d *detection) nodeValues() fact.Values {
	cloud, node := d.id.cloud, d.evidence.Node
	values := node.Values()
	values[fact.NodePool] = cmp.Or(node.Label(d.id.distribution.PoolLabels...), values[fact.NodePool])
	if cloud == nil {
		return values
	}
	for _, dist := range d.Distributions {
		if dist.Managed && dist.Cloud == cloud.Name {
			values[fact.NodePool] = cmp.Or(values[fact.NodePool], node.Label(dist.PoolLabels...))
		}
	}
	values = values.Or(cloud.ProviderID.Extract(node.ProviderID))
	if cloud.NodeValues != nil {
		values = cloud.NodeValues(node, values)
	}
	return values
}
