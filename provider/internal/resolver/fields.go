package resolver

import (
	"cmp"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// sourcedValue is one value that one source gave.
type sourcedValue struct {
	source fact.Source
	field  fact.Field
	value  string
}

// freshCandidates returns the valid values that were confirmed in this detection.
func (d *detection) freshCandidates(id identity) []platform.Candidate {
	all := d.candidates(fresh, id)
	for i := range all {
		_ = all[i].Values.DropInvalid() // keptCandidates reports it
	}
	return all
}

// keptCandidates returns the valid values of the kept evidence. Where a source
// gave one that cannot be a label, its last valid one is used, and invalid is called.
func (d *detection) keptCandidates(id identity, invalid func(fact.Source, *fact.Problem)) []platform.Candidate {
	all := d.candidates(kept, id)
	for i := range all {
		c, given := &all[i], all[i].Values
		p := c.Values.DropInvalid()
		if p == nil {
			continue
		}
		invalid(c.Source, p)
		for _, old := range d.state.candidates {
			for f := range fact.NumFields {
				if old.Source == c.Source && old.Rank == c.Rank && given[f] != "" {
					c.Values[f] = cmp.Or(c.Values[f], old.Values[f])
				}
			}
		}
	}
	return all
}

// values returns the fields so far, with the overrides and without. It leaves out
// last resorts and saved answers of the API, which must not keep it from being asked.
func (d *detection) values(id identity) (have, detected fact.Values) {
	for _, c := range d.keptCandidates(id, func(fact.Source, *fact.Problem) {}) {
		if c.Source != fact.Override && c.Source != fact.CloudAPI && c.Rank != platform.LastResort {
			detected = detected.Or(c.Values)
		}
	}
	detected = detected.Or(d.evidenceFor(kept, id).API.Values)
	return d.settings.Overrides.Or(detected), detected
}

// markFailed marks a source as failed, unless it has failed already.
func (d *detection) markFailed(source fact.Source, p *fact.Problem) {
	switch attempt := d.attemptAt(source); {
	case attempt == nil:
		_ = d.addAttempt(source, "", time.Now(), p)
	case attempt.Outcome != fact.Failed:
		attempt.Outcome, attempt.Problem = fact.Failed, *p.WithRemedy(d.usualRemedy(source, p.Reason))
	}
}

// resolveFields gives each field its value, and keeps the candidates for next time.
func (d *detection) resolveFields(id identity) [fact.NumFields]fact.Value {
	all, confirming := d.keptCandidates(id, d.markFailed), d.freshCandidates(id)
	seen := map[sourcedValue]time.Time{}
	var fields [fact.NumFields]fact.Value
	for f := range fact.NumFields {
		field := &fields[f]
		for _, c := range all {
			s := sourcedValue{c.Source, f, c.Values[f]}
			if s.value == "" {
				continue
			}
			confirmed := slices.ContainsFunc(confirming, func(c platform.Candidate) bool { return c.Source == s.source && c.Values[f] == s.value })
			if seen[s] = d.state.seen[s]; seen[s].IsZero() || confirmed && s.source != fact.CloudAPI {
				seen[s] = time.Now()
			}
			switch {
			case field.Value == "", field.Value == s.value && field.Stale && confirmed:
				field.Value, field.Source, field.Stale, field.Seen = s.value, s.source, !confirmed, seen[s]
			case field.Value != s.value && s.source != fact.Default:
				field.Conflicts = append(field.Conflicts, fact.Conflict{Source: s.source, Value: s.value})
			}
		}
	}
	d.state.candidates, d.state.seen = all, seen
	return fields
}
