package resolver

import (
	"cmp"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// precedence orders candidates: the highest wins.
func precedence(c platform.Candidate) int {
	if c.Rank == platform.Parsed {
		return int(c.Source - fact.NumSources)
	}
	return int(c.Source)
}

// candidates returns everything that one side of the records says about a
// machine of this identity, the winner first. The values have not been checked.
func (d *detection) candidates(v view, id identity) []platform.Candidate {
	e, dist := d.evidenceFor(v, id), id.distribution
	all := []platform.Candidate{{Source: fact.Override, Values: d.settings.Overrides}}
	if dist.Candidates != nil {
		all = append(all, dist.Candidates(e)...)
	}
	all = append(all,
		platform.Candidate{Source: fact.Metadata, Values: e.Metadata.Values},
		platform.Candidate{Source: fact.Node, Values: nodeValues(id, e)},
		platform.Candidate{Source: fact.CloudAPI, Values: e.API.Values})
	if id.cloud != nil && id.cloud.Candidates != nil {
		all = append(all, id.cloud.Candidates(e)...)
	}
	if dist.Object != nil && dist.Object.Ref == d.state.objectRef {
		all = append(all, platform.Candidate{Source: fact.ClusterObject, Values: e.Object})
	}
	if dist.Local {
		all = append(all, platform.Candidate{Source: fact.Default, Values: fact.Values{fact.Region: "local"}})
	}
	return sortAndMerge(all)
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

func nodeValues(id identity, e *platform.Evidence) fact.Values {
	values := e.Node.Values()
	values[fact.NodePool] = cmp.Or(e.Node.Label(id.distribution.PoolLabels...), values[fact.NodePool])
	if c := id.cloud; c != nil {
		values = values.Or(c.ProviderID.Extract(e.Node.ProviderID))
		if c.NodeValues != nil {
			values = c.NodeValues(e.Node, values)
		}
	}
	if id.distribution.IgnoreNodeLabels.In(e) {
		values[fact.Cluster], values[fact.Region], values[fact.AccountID] = "", "", ""
	}
	return values
}
