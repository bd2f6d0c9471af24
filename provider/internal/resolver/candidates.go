package resolver

import (
	"cmp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// news returns an entry for each source, from the answers of this detection alone.
func (r rules) news(a answers, id identity, kept fact.Memory) (fact.Memory, [fact.NumSources]*fact.Problem) {
	var entries [fact.NumSources]fact.Entry
	entries[fact.Custom] = a.added
	entries[fact.Node].NodeKind = id.evidence.NodeKind
	entries[fact.Task].Traits = a.Task.Traits
	entries[fact.Metadata] = fact.Entry{Traits: a.Metadata.Traits, Tags: a.Metadata.Tags, Cloud: a.answeredBy}
	entries[fact.ClusterObject].Traits = a.Object.Traits
	entries[fact.CloudAPI] = fact.Entry{Tags: a.API.Tags, Provider: a.API.Proves}

	var invalid [fact.NumSources]*fact.Problem
	for _, c := range r.candidates(id) {
		invalid[c.Source] = cmp.Or(invalid[c.Source], c.Values.DropInvalid())
		entry := &entries[c.Source]
		for f := range fact.NumFields {
			// Among the values of one source and rank, the earlier wins.
			if _, taken := entry.Claim(f, c.Rank); c.Values[f] != "" && !taken {
				entry.Claims = append(entry.Claims, fact.Claim{Field: f, Value: c.Values[f], Rank: c.Rank, Seen: a.at})
			}
		}
	}

	// The provider and the cloud go under the sources that showed them. A forced name may be taken away again
	// during an outage, so it is ignored.
	if r.forced != "" && !r.forcesAdded {
		r.forced = ""
		id = r.identify(a, kept)
	}
	if id.distribution.Marker != nil {
		entries[id.provider.Source].Provider = id.provider.Name
	}
	if source := id.cloudChoice.Source; source != fact.NoSource && source != fact.CloudAPI {
		entries[source].Cloud = cmp.Or(id.cloudChoice.Name, entries[source].Cloud)
	}

	news := fact.Memory{}
	for source := range fact.NumSources {
		entry := entries[source]
		entry.Kept = a.pending[source] || invalid[source] != nil
		if len(entry.Claims) > 0 || !a.pending[source] && !entry.IsEmpty() {
			entry.Seen = a.at
		}
		if source == fact.CloudAPI && !entry.Seen.IsZero() {
			entry.ValidSeconds = int(a.apiValidity.Seconds())
		}
		news[source] = entry
	}
	return news, invalid
}

// candidates returns every value that the evidence offers. They have not been checked.
func (r rules) candidates(id identity) []platform.Candidate {
	var all []platform.Candidate
	if id.distribution.Candidates != nil {
		all = id.distribution.Candidates(id.evidence)
	}
	if !id.hostHidden {
		for _, c := range r.hostCandidates(id) {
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
	return append(all, platform.Candidate{Source: fact.Override, Values: r.overrides})
}

// hostCandidates returns what the machine and its cluster say.
func (r rules) hostCandidates(id identity) []platform.Candidate {
	cloud, dist, e := id.cloud, id.distribution, id.evidence
	node := platform.Candidate{Source: fact.Node, Values: r.nodeValues(id)}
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
		{Source: fact.ClusterObject, Values: e.Object.Values},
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

func (r rules) nodeValues(id identity) fact.Values {
	cloud, node := id.cloud, id.evidence.Node
	values := node.Values()
	values[fact.NodePool] = cmp.Or(values[fact.NodePool], node.Label(id.distribution.PoolLabels...))
	if cloud == nil {
		return values
	}
	for _, dist := range r.Distributions {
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
