package resolver

import (
	"cmp"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// precedence orders candidates: the highest wins.
func precedence(c platform.Candidate) float64 {
	switch c.Rank {
	case platform.BeatsNode:
		return float64(fact.Node) + 0.5
	case platform.Parsed:
		return float64(c.Source - fact.NumSources)
	case platform.LastResort:
		return float64(c.Source - 2*fact.NumSources)
	default:
		return float64(c.Source)
	}
}

// candidates returns everything that one side of the records says about a
// machine of this identity, the winner first. The values have not been checked.
func (d *detection) candidates(v view, id identity) []platform.Candidate {
	e := d.evidenceFor(v, id)
	var all []platform.Candidate
	if id.distribution.Candidates != nil {
		all = id.distribution.Candidates(e)
	}
	if !id.hostHidden {
		for _, c := range d.hostCandidates(id, e) {
			if id.distribution.Container {
				c.Values[fact.Cluster] = ""
			}
			all = append(all, c)
		}
	}
	if id.cloud != nil && id.cloud.Normalize != nil {
		for i := range all {
			id.cloud.Normalize(e, &all[i].Values)
		}
	}
	if v == kept {
		all = append(all, d.savedCandidates(id)...)
	}
	return sortAndMerge(append(all, platform.Candidate{Source: fact.Override, Values: d.settings.Overrides}))
}

// hostCandidates returns what the machine and its cluster say.
func (d *detection) hostCandidates(id identity, e *platform.Evidence) []platform.Candidate {
	dist := id.distribution
	node := platform.Candidate{Source: fact.Node, Values: d.nodeValues(id, e)}
	clusterAPI := platform.ClusterName(fact.Node, e.Node.ClusterAPIName())
	if dist.Managed { // the service's own name for the cluster can differ
		clusterAPI.Rank = platform.LastResort
	}
	if dist.IgnoreNodeLabels.In(e) {
		node.Values[fact.Cluster], node.Values[fact.Region], node.Values[fact.AccountID], clusterAPI.Values = "", "", "", fact.Values{}
	}
	all := []platform.Candidate{{Source: fact.Metadata, Values: e.Metadata.Values}, clusterAPI, node, {Source: fact.CloudAPI, Values: e.API.Values}}
	if id.cloud != nil && id.cloud.Candidates != nil {
		all = append(all, id.cloud.Candidates(e)...)
	}
	if dist.Object != nil && dist.Object.Ref == d.state.objectRef {
		all = append(all, platform.Candidate{Source: fact.ClusterObject, Values: e.Object})
	}
	if dist.Local {
		all = append(all, platform.Candidate{Source: fact.Default, Values: fact.Values{fact.Region: "local"}})
	}
	return all
}

// sortAndMerge leaves one candidate for each source and rank. Among those that
// it merges, the earlier wins.
func sortAndMerge(all []platform.Candidate) []platform.Candidate {
	slices.SortStableFunc(all, func(a, b platform.Candidate) int { return cmp.Compare(precedence(b), precedence(a)) })
	merged := all[:1]
	for _, c := range all[1:] {
		if last := &merged[len(merged)-1]; last.Source == c.Source && last.Rank == c.Rank {
			last.Values = last.Values.Or(c.Values)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

func (d *detection) nodeValues(id identity, e *platform.Evidence) fact.Values {
	values := e.Node.Values()
	values[fact.NodePool] = cmp.Or(e.Node.Label(id.distribution.PoolLabels...), values[fact.NodePool])
	c := id.cloud
	if c == nil {
		return values
	}
	for _, dist := range d.resolver.Distributions {
		if dist.Managed && dist.Cloud == c.Name {
			values[fact.NodePool] = cmp.Or(values[fact.NodePool], e.Node.Label(dist.PoolLabels...))
		}
	}
	values = values.Or(c.ProviderID.Extract(e.Node.ProviderID))
	if c.NodeValues != nil {
		values = c.NodeValues(e.Node, values)
	}
	return values
}
