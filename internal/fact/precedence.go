package fact

import (
	"cmp"
	"errors"
	"iter"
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
	// BeatsNode values, which only the firmware gives, rank just above those of the Node.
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

// ranked yields the claims that have a value, the winner first: those that are stated, then those that are parsed, then
// the last resorts, and each of these in the order of their sources.
func (m Memory) ranked(yield func(Source, Claim) bool) {
	yieldAll := func(source Source, rank Rank) bool {
		return !slices.ContainsFunc(m[source].Claims, func(c Claim) bool {
			return c.Rank == rank && c.Value != "" && !yield(source, c)
		})
	}
	for _, rank := range []Rank{Stated, Parsed, LastResort} {
		for source := NumSources - 1; source > NoSource; source-- {
			if rank == Stated && source == Node && !yieldAll(Firmware, BeatsNode) || !yieldAll(source, rank) {
				return
			}
		}
	}
}

// observed yields the claims that say something about the machine, and that no setting or variable has made.
func (m Memory) observed() iter.Seq2[Source, Claim] {
	return func(yield func(Source, Claim) bool) {
		m.ranked(func(source Source, c Claim) bool {
			return source == Override || source == Environment || source == Default || yield(source, c)
		})
	}
}

// Values returns the winner for each field, among the claims that pass a test.
func (m Memory) Values(wanted func(Source, Claim) bool) (values Values) {
	for source, claim := range m.ranked {
		if wanted(source, claim) {
			values[claim.Field] = cmp.Or(values[claim.Field], claim.Value)
		}
	}
	return values
}

// Fields gives each field the value of the first source that has one. A stale
// value that a later source confirms is shown as that source's.
func (m Memory) Fields() (fields [NumFields]Value) {
	var ranks [NumFields]Rank
	for source, claim := range m.ranked {
		field := &fields[claim.Field]
		confirms := field.Stale && !claim.Stale && field.Value == claim.Value
		switch {
		case field.Value == "", confirms:
			field.Value, field.Source, field.Stale, field.Seen = claim.Value, source.Shown(), claim.Stale, claim.Seen
			ranks[claim.Field] = claim.Rank
		case claim.Stale && ranks[claim.Field] == Parsed && strings.EqualFold(field.Value, claim.Value):
			field.Value = claim.Value // a parsed name took its letter case from the source that is failing
		case field.Value != claim.Value && source != Default:
			field.Conflicts = append(field.Conflicts, Conflict{source.Shown(), claim.Value})
		}
	}
	return fields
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
