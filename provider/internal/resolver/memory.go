package resolver

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// resolve identifies the machine from the evidence so far, and updates the memory with it.
func (d *detection) resolve() {
	past := d.past.Sources
	news := d.resolveWith(past)
	if d.moved = past.Moved(news) || d.onAnotherCloud(past); d.moved {
		d.resolveWith(nil)
	}
}

// resolveWith is resolve for a given past. It returns what the sources have said in this detection.
func (d *detection) resolveWith(past fact.Memory) fact.Memory {
	d.kept = maps.Clone(past)
	maps.DeleteFunc(d.kept, func(source fact.Source, _ fact.Entry) bool { return !d.pending[source] })
	d.id = d.identify(d.kept, d.config.Provider)

	// What one cloud's service and API said does not hold once another cloud is forced or found.
	past = maps.Clone(past)
	for _, source := range []fact.Source{fact.Metadata, fact.CloudAPI} {
		if d.id.hostHidden || !sameCloud(d.id.cloud, d.cloudNamed(past[source].Cloud)) {
			delete(past, source)
			delete(d.kept, source)
		}
	}

	news := d.news()
	d.memory = past.Update(news)
	api := d.memory[fact.CloudAPI]
	api.Wait = *cmp.Or(d.wait, new(past[fact.CloudAPI].Wait))
	if d.id.cloud != nil && (api.Wait != fact.Wait{} || !api.IsEmpty()) {
		api.Cloud = d.id.cloud.Name
	}
	d.memory[fact.CloudAPI] = api
	return news
}

// sameCloud counts a brand and its base as one.
func sameCloud(a, b *platform.Cloud) bool {
	return a != nil && b != nil && cmp.Or(a.Base, a.Name) == cmp.Or(b.Base, b.Name)
}

// onAnotherCloud reports whether a working source names a cloud that the past
// knows nothing of. The firmware cannot: it is the same, or the past would not be in use.
func (d *detection) onAnotherCloud(past fact.Memory) bool {
	if len(past) == 0 {
		return false
	}
	now := d.identify(nil, "")
	if now.cloud == nil || now.cloudChoice.Source == fact.Firmware {
		return false
	}
	known := false
	for _, entry := range past {
		cloud := d.cloudNamed(entry.Cloud)
		if sameCloud(cloud, now.cloud) {
			return false
		}
		known = known || cloud != nil
	}
	return known && now.cloudChoice.Source >= fact.Token
}

// news returns an entry for each source, from the evidence of this detection alone.
func (d *detection) news() fact.Memory {
	e := d.id.evidence
	news := fact.Memory{
		fact.Node:          {Kind: d.evidence.NodeKind},
		fact.Task:          {Kind: d.evidence.Task.Kind},
		fact.Metadata:      {Kind: d.evidence.Metadata.Kind, Tags: e.Metadata.Tags, Cloud: d.answeredBy},
		fact.ClusterObject: {},
		fact.CloudAPI:      {Tags: e.API.Tags, Provider: e.API.Proves},
		fact.Token:         {},
	}
	if object := d.id.distribution.Object; object != nil && e.Object != (fact.Values{}) {
		news[fact.ClusterObject] = fact.Entry{Kind: object.Ref.String()}
	}
	d.invalid = [fact.NumSources]*fact.Problem{}
	for _, c := range d.candidates() {
		d.invalid[c.Source] = cmp.Or(d.invalid[c.Source], c.Values.DropInvalid())
		news[c.Source] = withClaims(news[c.Source], c, d.began)
	}
	d.addChoices(news)

	for source, entry := range news {
		entry.Kept = d.pending[source] || d.invalid[source] != nil
		if len(entry.Claims) > 0 || !d.pending[source] && !entry.IsEmpty() {
			entry.Seen = d.began
		}
		if source == fact.CloudAPI && !entry.Seen.IsZero() {
			entry.ValidSeconds = apiValidSeconds()
		}
		news[source] = entry
	}
	return news
}

// addChoices notes the provider and the cloud under the sources that showed them.
// It ignores a forced name, which may be taken away again during an outage.
func (d *detection) addChoices(news fact.Memory) {
	id := d.id
	if d.config.Provider != "" {
		id = d.identify(d.kept, "")
	}
	if source := id.provider.Source; id.distribution.Marker != nil {
		entry := news[source]
		entry.Provider = id.provider.Name
		news[source] = entry
	}
	if source := id.cloudChoice.Source; source != fact.NoSource && source != fact.CloudAPI {
		entry := news[source]
		entry.Cloud = cmp.Or(id.cloudChoice.Name, entry.Cloud)
		news[source] = entry
	}
}

// withClaims adds a candidate's values to an entry. Among those of one rank, the earlier wins.
func withClaims(entry fact.Entry, c platform.Candidate, now time.Time) fact.Entry {
	for f := range fact.NumFields {
		taken := slices.ContainsFunc(entry.Claims, func(other fact.Claim) bool {
			return other.Field == f && other.Rank == c.Rank
		})
		if c.Values[f] != "" && !taken {
			entry.Claims = append(entry.Claims, fact.Claim{Field: f, Value: c.Values[f], Rank: c.Rank, Seen: now})
		}
	}
	return entry
}
