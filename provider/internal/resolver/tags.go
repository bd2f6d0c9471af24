package resolver

import (
	"maps"
	"math/rand/v2"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Tags from a cloud API are read again after this long. The first wait is up to
// twice as long, which spreads nodes that started together over the whole interval.
const tagInterval = time.Hour

// wantsTags reports whether the API is due to be asked for the tags.
func (d *detection) wantsTags(id identity) bool {
	return d.resolver.Tags != nil && id.cloud.API.HasTags && d.evidenceFor(kept, id).Metadata.Tags == nil && !time.Now().Before(d.state.tagsDue)
}

// scheduleTags is called after the API was tried. Until it has first given the
// tags, an outage follows the usual back-off instead.
func (d *detection) scheduleTags(p *fact.Problem) {
	if apiAnswered(p) || p.Reason == fact.Denied || p.Failed() && d.state.api.kept.Tags != nil {
		wait := tagInterval
		if d.state.tagsDue.IsZero() {
			wait += rand.N(tagInterval)
		}
		d.state.tagsDue = time.Now().Add(wait)
	}
}

// tags returns the allowed tags from the first source that has given them.
func (d *detection) tags(id identity) (fact.Tags, fact.Source) {
	e, old := d.evidenceFor(kept, id), &d.state.saved
	switch {
	case d.resolver.Tags == nil || id.hostHidden:
	case e.Metadata.Tags != nil:
		return e.Metadata.Tags, fact.Metadata
	case e.API.Tags != nil:
		return e.API.Tags, fact.CloudAPI
	case old.document != nil && old.Tags != nil && old.stands(old.Tags.Source) && old.AnsweredBy == e.Cloud:
		return d.resolver.Tags.From(maps.All(old.Tags.Values)), old.Tags.Source
	}
	return d.resolver.Tags, fact.NoSource
}
