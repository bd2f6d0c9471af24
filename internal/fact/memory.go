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
	Traits   `json:"-"`
	Claims   []Claim `json:"values,omitempty"`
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
	// Stale is set if Provider, Cloud and Traits are no longer fresh.
	Stale bool `json:"-"`
}

// Traits are what a source says that is no label, but decides how other sources are read.
type Traits struct {
	// NodeKind is the name of a kind of Node, such as one with no metadata service.
	NodeKind string
	// Environment is the cloud's word for the kind of place, such as AzureStack.
	Environment string
	// LaunchType is a container platform's word for what runs the container.
	LaunchType string
	// Object names the Kubernetes object that was read.
	Object string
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
	return e.Provider == "" && e.Cloud == "" && e.Traits == Traits{} && len(e.Claims) == 0 && e.Tags == nil
}

// HasStale reports whether anything that the source gave is stale.
func (e Entry) HasStale() bool {
	return e.Stale && e.Provider != "" || slices.ContainsFunc(e.Claims, func(c Claim) bool { return c.Stale })
}

// Claim returns the entry's claim for a field at a rank, if it has one.
func (e Entry) Claim(f Field, rank Rank) (Claim, bool) {
	i := slices.IndexFunc(e.Claims, func(c Claim) bool { return c.Field == f && c.Rank == rank })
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
	updated := Memory{}
	for source, entry := range news {
		if old := m[source]; entry.Kept {
			entry.Claims = slices.Clone(entry.Claims)
			for _, claim := range old.Claims {
				outdated := claim.Stale && changed[claim.Field] != "" && changed[claim.Field] != claim.Value
				if _, restated := entry.Claim(claim.Field, claim.Rank); !restated && !outdated {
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
	e.Provider, e.Cloud = cmp.Or(e.Provider, old.Provider), cmp.Or(e.Cloud, old.Cloud)
	e.Traits = cmp.Or(e.Traits, old.Traits)
	if e.Tags == nil {
		e.Tags = old.Tags
	}
	if e.Seen.IsZero() {
		e.Seen, e.ValidSeconds, e.Stale = old.Seen, old.ValidSeconds, old.Stale
	}
}

// Over returns m, with whatever another run has saved more lately from the sources that have not answered m's.
func (m Memory) Over(saved Memory, now time.Time) Memory {
	news := Memory{}
	for source := range NumSources {
		entry, asked := m[source]
		other := saved[source]
		otherCloud := entry.Cloud != "" && other.Cloud != "" && entry.Cloud != other.Cloud
		wait := entry.Wait
		if other.Wait.Since.After(wait.Since) && !other.Wait.Since.After(now) {
			wait = other.Wait
		}
		switch newer := other.Seen.After(entry.Seen) && !other.Seen.After(now); {
		case otherCloud:
			entry.Kept = false
		case !asked, entry.Kept && newer:
			entry = Entry{Kept: true, Wait: cmp.Or(wait, other.Wait)}
		default:
			entry.Wait = wait
		}
		news[source] = entry
	}
	return saved.Aged(now).Update(news)
}

// changedIn returns the new value of each field that a source gives differently
// from last time. Such a value is newer than any stale one, whatever its source.
func (m Memory) changedIn(news Memory) (changed Values) {
	for source, claim := range news.observed() {
		if old, had := m[source].Claim(claim.Field, claim.Rank); had && !strings.EqualFold(old.Value, claim.Value) {
			changed[claim.Field] = cmp.Or(changed[claim.Field], claim.Value)
		}
	}
	return changed
}

// Moved reports whether news are about another machine than m, as on a cloned disk. The instance ID decides.
// Where there is none to compare, a source that gives another account, region or zone than before does.
func (m Memory) Moved(news Memory) bool {
	before, now := m.InstanceIDs(), news.InstanceIDs()
	if before != nil && now != nil {
		return slices.ContainsFunc(now, func(id string) bool { return !slices.Contains(before, id) })
	}
	changed := m.changedIn(news)
	return cmp.Or(changed[AccountID], changed[Region], changed[Zone]) != ""
}

// InstanceIDs returns those that the sources have observed, in lower case.
func (m Memory) InstanceIDs() (ids []string) {
	for _, claim := range m.observed() {
		if claim.Field == InstanceID {
			ids = append(ids, strings.ToLower(claim.Value))
		}
	}
	return ids
}
