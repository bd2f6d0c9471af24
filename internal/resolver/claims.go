package resolver

import (
	"cmp"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// sighting names one value that one source gave.
type sighting struct {
	source fact.Source
	field  fact.Field
	value  string
}

func rank(source fact.Source) int {
	return int(fact.NumSources - source)
}

// claims returns everything that k says about a node of this identity, the
// claim that wins first.
func (d *detection) claims(id identity, k knowledge) []fact.Claim {
	claims := []fact.Claim{{Source: fact.Override, Values: d.settings.Overrides}}
	e := k.view(id.cloud)
	if id.distro.Claims != nil {
		claims = append(claims, id.distro.Claims(e)...)
	}
	claims = append(claims,
		fact.Claim{Source: fact.Metadata, Values: e.Metadata.Values},
		fact.Claim{Source: fact.Node, Values: nodeValues(id, e)},
		fact.Claim{Source: fact.CloudAPI, Values: e.API.Values})
	if id.cloud != nil && id.cloud.Claims != nil {
		claims = append(claims, id.cloud.Claims(e, id.provider.Name)...)
	}
	if id.distro.Object != nil && id.distro.Object.Ref == k.object {
		claims = append(claims, fact.Claim{Source: fact.ClusterObject, Values: e.Object})
	}
	if id.distro.Local {
		claims = append(claims, fact.Claim{Source: fact.Default, Values: fact.Values{fact.Region: "local"}})
	}

	order := func(c fact.Claim) int {
		if c.Parsed {
			return rank(c.Source) + int(fact.NumSources)
		}
		return rank(c.Source)
	}
	slices.SortStableFunc(claims, func(a, b fact.Claim) int { return cmp.Compare(order(a), order(b)) })
	merged := claims[:1]
	for _, claim := range claims[1:] {
		if last := &merged[len(merged)-1]; order(*last) == order(claim) {
			last.Values = last.Values.Or(claim.Values)
		} else {
			merged = append(merged, claim)
		}
	}
	return merged
}

func nodeValues(id identity, e *evidence.Evidence) fact.Values {
	values := e.Node.Values()
	values[fact.NodePool] = cmp.Or(e.Node.Label(id.distro.Pool), values[fact.NodePool])
	if c := id.cloud; c != nil {
		if c.ProviderID != nil {
			values = values.Or(evidence.Extract(c.ProviderID, e.Node.ProviderID))
		}
		if c.Node != nil {
			values = c.Node(e.Node, values)
		}
	}
	if id.distro.Recorded.Find(e) != "" {
		values[fact.Cluster], values[fact.Region], values[fact.AccountID] = "", "", ""
	}
	return values
}

// dropInvalid empties the values that cannot be labels, and says so.
func dropInvalid(values *fact.Values) *fact.Problem {
	var p *fact.Problem
	for f := range fact.NumFields {
		if err := fact.CheckValue(values[f]); err != nil {
			values[f], p = "", fact.Fail(fact.BadReply, "the value for %s %s", f, err)
		}
	}
	return p
}

func (d *detection) validClaims(id identity, k knowledge) []fact.Claim {
	claims := d.claims(id, k)
	for i := range claims {
		_ = dropInvalid(&claims[i].Values) // keptClaims reports it
	}
	return claims
}

// keptClaims returns the claims of the kept evidence. Where a source has given
// a value that cannot be a label, its last valid one stands in, and refused is told.
func (d *detection) keptClaims(id identity, refused func(fact.Source, *fact.Problem)) []fact.Claim {
	claims := d.claims(id, d.kept)
	for i := range claims {
		claim, given := &claims[i], claims[i].Values
		p := dropInvalid(&claim.Values)
		if p == nil {
			continue
		}
		refused(claim.Source, p)
		for _, old := range d.lastClaims {
			for f := range fact.NumFields {
				if old.Source == claim.Source && old.Parsed == claim.Parsed && given[f] != "" {
					claim.Values[f] = cmp.Or(claim.Values[f], old.Values[f])
				}
			}
		}
	}
	return claims
}

// values returns the fields as they stand, with the overrides and without.
func (d *detection) values(id identity) (have, detected fact.Values) {
	for _, claim := range d.keptClaims(id, func(fact.Source, *fact.Problem) {}) {
		if claim.Source != fact.Override {
			detected = detected.Or(claim.Values)
		}
	}
	return d.settings.Overrides.Or(detected), detected
}

// refuse marks a source as failed, unless it has failed already.
func (d *detection) refuse(source fact.Source, p *fact.Problem) {
	switch attempt := d.attemptAt(source); {
	case attempt == nil:
		_ = d.record(source, "", time.Now(), p)
	case attempt.Outcome != fact.Failed:
		attempt.Outcome, attempt.Problem = fact.Failed, *p.WithRemedy(usualRemedy(source, p.Reason))
	}
}

// resolve gives each field its value, and remembers the claims for next time.
func (d *detection) resolve(id identity) [fact.NumFields]fact.Value {
	kept, fresh := d.keptClaims(id, d.refuse), d.validClaims(id, d.fresh)
	seen := map[sighting]time.Time{}
	var fields [fact.NumFields]fact.Value
	for f := range fact.NumFields {
		field := &fields[f]
		for _, claim := range kept {
			s := sighting{claim.Source, f, claim.Values[f]}
			if s.value == "" {
				continue
			}
			confirmed := slices.ContainsFunc(fresh, func(c fact.Claim) bool { return c.Source == s.source && c.Values[f] == s.value })
			if seen[s] = d.seen[s]; seen[s].IsZero() || confirmed && s.source != fact.CloudAPI {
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
	d.lastClaims, d.seen = kept, seen
	return fields
}
