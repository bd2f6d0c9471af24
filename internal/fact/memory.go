package fact

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Memory has what each source last gave. The labels are a function of it, and
// the state file holds it. It is never changed once made.
type Memory map[Source]Entry

// Entry is what one source gave. It holds no raw evidence.
type Entry struct {
	// Provider and Cloud are set if this source showed them.
	Provider string `json:"provider,omitempty"`
	Cloud    string `json:"cloud,omitempty"`
	// Kind is a word that decides how other sources are read: a kind of Node, an
	// Azure environment, an ECS launch type, or the name of a cluster object.
	Kind   string  `json:"kind,omitempty"`
	Claims []Claim `json:"values,omitempty"`
	// Tags is nil if the source gave none.
	Tags Tags `json:"tags,omitempty"`

	// Seen is when the source last gave anything.
	Seen time.Time `json:"seen_at,omitzero"`
	// ValidSeconds is how long what it gave stays fresh. With 0, that is one detection.
	ValidSeconds int `json:"valid_seconds,omitempty"`
	// Wait says when the source may next be asked.
	Wait Wait `json:"wait,omitzero"`

	// Kept is set if the source has not answered in this detection, or only in part.
	Kept bool `json:"-"`
	// Stale is set if Provider, Cloud and Kind are no longer fresh.
	Stale bool `json:"-"`
}

// Claim is the value that a source gave for a field.
type Claim struct {
	Field Field `json:"field"`
	// Value is empty only from an added provider, which so says that it has none.
	Value string    `json:"value"`
	Rank  Rank      `json:"rank,omitempty"`
	Seen  time.Time `json:"seen_at"`
	Stale bool      `json:"-"`
}

// Wait is the back-off from a cloud API.
type Wait struct {
	// Until is when the API may be asked again. It was last asked at Since, with that Problem.
	Until   time.Time `json:"until,omitzero"`
	Since   time.Time `json:"since,omitzero"`
	Problem Problem   `json:"problem,omitzero"`
	// Answered is set once the API has answered without the value.
	Answered bool `json:"answered,omitempty"`
	// Refusals and Outages count those in a row.
	Refusals int `json:"refusals,omitempty"`
	Outages  int `json:"outages,omitempty"`
	// TagsDue is when it may next be asked for the tags.
	TagsDue time.Time `json:"tags_due,omitzero"`
}

// IsEmpty reports whether the source has given nothing.
func (e Entry) IsEmpty() bool {
	return e.Provider == "" && e.Cloud == "" && e.Kind == "" && len(e.Claims) == 0 && e.Tags == nil
}

// HasStale reports whether anything that the source gave is stale.
func (e Entry) HasStale() bool {
	return e.Stale && e.Provider != "" || slices.ContainsFunc(e.Claims, func(c Claim) bool { return c.Stale })
}

// ClaimFor returns the entry's claim for the field and rank of another, if it has one.
func (e Entry) ClaimFor(other Claim) (Claim, bool) {
	i := slices.IndexFunc(e.Claims, func(c Claim) bool { return c.Field == other.Field && c.Rank == other.Rank })
	if i < 0 {
		return Claim{}, false
	}
	return e.Claims[i], true
}

// Aged returns the memory at the start of a detection: no source has answered
// yet, and what is past its validity is stale.
func (m Memory) Aged(now time.Time) Memory {
	aged := Memory{}
	for source, entry := range m {
		// A time in the future means that the clock was set back, so the age is unknown.
		expired := func(seen time.Time) bool {
			age := now.Sub(seen)
			return age < 0 || age >= time.Duration(entry.ValidSeconds)*time.Second
		}
		entry.Kept, entry.Stale, entry.Claims = true, expired(entry.Seen), slices.Clone(entry.Claims)
		for i := range entry.Claims {
			entry.Claims[i].Stale = expired(entry.Claims[i].Seen)
		}
		aged[source] = entry
	}
	return aged
}

// Update returns the aged memory m after a detection in which the sources gave
// news. This is the one rule for keeping values: a source that answers replaces
// its entry, also by having none, and one that is marked Kept keeps the rest of it.
func (m Memory) Update(news Memory) Memory {
	changed := m.changedIn(news)
	outdated := func(c Claim) bool { return c.Stale && changed[c.Field] != "" && changed[c.Field] != c.Value }

	updated := Memory{}
	for source, entry := range news {
		if old := m[source]; entry.Kept {
			entry.Claims = slices.Clone(entry.Claims)
			for _, claim := range old.Claims {
				if _, restated := entry.ClaimFor(claim); !restated && !outdated(claim) {
					entry.Claims = append(entry.Claims, claim)
				}
			}
			entry.keepFrom(old)
		}
		updated[source] = entry
	}
	return updated
}

func (e *Entry) keepFrom(old Entry) {
	e.Provider, e.Cloud, e.Kind = cmp.Or(e.Provider, old.Provider), cmp.Or(e.Cloud, old.Cloud), cmp.Or(e.Kind, old.Kind)
	if e.Tags == nil {
		e.Tags = old.Tags
	}
	if e.Seen.IsZero() {
		e.Seen, e.ValidSeconds, e.Stale = old.Seen, old.ValidSeconds, old.Stale
	}
}

// changedIn returns the new value of each field that a source gives differently
// from last time. Such a value is newer than any stale one, whatever its source.
func (m Memory) changedIn(news Memory) Values {
	var changed Values
	for _, claim := range news.detected() {
		if old, had := m[claim.source].ClaimFor(claim.Claim); had && !strings.EqualFold(old.Value, claim.Value) {
			changed[claim.Field] = cmp.Or(changed[claim.Field], claim.Value)
		}
	}
	return changed
}

// Moved reports whether news are about another machine than m, as on a cloned
// disk: they give an account, region, zone or instance that no source in m gave.
func (m Memory) Moved(news Memory) bool {
	before, now := m.detected(), news.detected()
	for _, f := range []Field{AccountID, Region, Zone, InstanceID} {
		isField := func(c sourcedClaim) bool { return c.Field == f }
		best := slices.IndexFunc(now, isField)
		if best < 0 || !slices.ContainsFunc(before, isField) {
			continue
		}
		if !slices.ContainsFunc(before, func(c sourcedClaim) bool {
			return isField(c) && strings.EqualFold(c.Value, now[best].Value)
		}) {
			return true
		}
	}
	return false
}
