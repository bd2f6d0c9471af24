package fact

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Rank is an exception to the precedence of sources.
type Rank string

// The ranks, as the state file spells them.
const (
	// Stated is the usual rank: the source's precedence decides.
	Stated Rank = ""
	// Parsed values were cut out of another name. Any stated value beats them.
	Parsed Rank = "parsed"
	// LastResort values are used only if no other source has one, and do not
	// keep any source from being asked.
	LastResort Rank = "last_resort"
	// BeatsNode values rank just above those of the Node, whatever their source.
	BeatsNode Rank = "beats_node"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Rank) UnmarshalText(text []byte) error {
	*r = Rank(text)
	if !slices.Contains([]Rank{Stated, Parsed, LastResort, BeatsNode}, *r) {
		return errors.New("unknown rank")
	}
	return nil
}

type sourcedClaim struct {
	Claim
	source Source
}

// precedence orders claims: the highest wins.
func (c sourcedClaim) precedence() float64 {
	switch c.Rank {
	case BeatsNode:
		return float64(Node) + 0.5
	case Parsed:
		return float64(c.source - NumSources)
	case LastResort:
		return float64(c.source - 2*NumSources)
	default:
		return float64(c.source)
	}
}

// claims returns those that have a value and pass a test, the winner first.
func (m Memory) claims(wanted func(Source, Claim) bool) []sourcedClaim {
	var all []sourcedClaim
	for source := range NumSources {
		for _, claim := range m[source].Claims {
			if claim.Value != "" && wanted(source, claim) {
				all = append(all, sourcedClaim{claim, source})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b sourcedClaim) int { return cmp.Compare(b.precedence(), a.precedence()) })
	return all
}

// detected returns the claims that say something about the machine.
func (m Memory) detected() []sourcedClaim {
	return m.claims(func(source Source, _ Claim) bool { return source != Override && source != Default })
}

// Values returns the winner for each field, among the claims that pass a test.
func (m Memory) Values(wanted func(Source, Claim) bool) Values {
	var values Values
	for _, claim := range m.claims(wanted) {
		values[claim.Field] = cmp.Or(values[claim.Field], claim.Value)
	}
	return values
}

// Fields gives each field the value of the first source that has one. A stale
// value that a later source confirms is shown as that source's.
func (m Memory) Fields() [NumFields]Value {
	var fields [NumFields]Value
	var ranks [NumFields]Rank
	for _, claim := range m.claims(func(source Source, _ Claim) bool { return source != Custom }) {
		field := &fields[claim.Field]
		confirms := field.Stale && !claim.Stale && field.Value == claim.Value
		switch {
		case field.Value == "", confirms:
			claim.setAsValueOf(field)
			ranks[claim.Field] = claim.Rank
		case claim.Stale && ranks[claim.Field] == Parsed && strings.EqualFold(field.Value, claim.Value):
			field.Value = claim.Value // a parsed name took its letter case from the source that is failing
		case field.Value != claim.Value && claim.source != Default:
			field.Conflicts = append(field.Conflicts, Conflict{claim.source.Shown(), claim.Value})
		}
	}
	// A program's own provider has the last word, also in saying that there is no value.
	for _, claim := range m[Custom].Claims {
		sourcedClaim{claim, Custom}.setAsValueOf(&fields[claim.Field])
	}
	return fields
}

func (c sourcedClaim) setAsValueOf(field *Value) {
	if c.Value == "" {
		*field = Value{}
		return
	}
	field.Value, field.Source, field.Stale, field.Seen = c.Value, c.source.Shown(), c.Stale, c.Seen
}

// Tags returns the tags of the first source that has given any.
func (m Memory) Tags() (Tags, Source) {
	for _, source := range []Source{Custom, Metadata, CloudAPI} {
		if tags := m[source].Tags; tags != nil {
			return tags, source
		}
	}
	return nil, NoSource
}
