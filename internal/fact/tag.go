package fact

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// MaxTags is the most tags that can be allowed.
const MaxTags = 32

// Tag is one of the machine's tags that the user has allowed.
type Tag struct {
	// Key is spelled as the user gave it.
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Label returns the name of the tag's label.
func (t Tag) Label() string {
	return "tag_" + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(t.Key))
}

// Tags has an entry for each allowed key, in order. A tag that the machine lacks is empty.
type Tags []Tag

// AllowTags returns empty tags with these keys, without blank or repeated ones.
func AllowTags(keys []string) (Tags, error) {
	var tags Tags
	for _, key := range keys {
		tag := Tag{Key: strings.TrimSpace(key)}
		if err := CheckValue(tag.Key); err != nil {
			return nil, fmt.Errorf("a key %w", err)
		}
		if tag.Key == "" || tags.Allows(tag.Key) {
			continue
		}
		for _, other := range tags {
			if other.Label() == tag.Label() {
				return nil, fmt.Errorf("the keys %q and %q would both be the label %s", other.Key, tag.Key, tag.Label())
			}
		}
		tags = append(tags, tag)
		if len(tags) > MaxTags {
			return nil, fmt.Errorf("more than %d keys are given", MaxTags)
		}
	}
	return tags, nil
}

// From returns the allowed tags with their values from all of a machine's. Keys
// match in any letter case. A value that cannot be a label stays empty.
func (tags Tags) From(all iter.Seq2[string, string]) Tags {
	if len(tags) == 0 {
		return nil
	}
	found, matchedKeys := make(Tags, len(tags)), make([]string, len(tags))
	for i, tag := range tags {
		found[i].Key = tag.Key
	}
	for key, value := range all {
		for i, tag := range tags {
			if strings.EqualFold(key, tag.Key) && isBetterKey(key, matchedKeys[i], tag.Key) {
				matchedKeys[i], found[i].Value = key, ValidOrEmpty(value)
			}
		}
	}
	return found
}

// isBetterKey chooses among keys that differ only in case: the user's spelling, and then the first in order.
func isBetterKey(key, best, allowed string) bool {
	if best == allowed {
		return false
	}
	return key == allowed || best == "" || key < best
}

// ByKey returns the tags as a map, which is nil if they are.
func (tags Tags) ByKey() map[string]string {
	if tags == nil {
		return nil
	}
	values := map[string]string{}
	for _, tag := range tags {
		values[tag.Key] = tag.Value
	}
	return values
}

// Allows reports whether a key is among the tags, in any letter case.
func (tags Tags) Allows(key string) bool {
	return slices.ContainsFunc(tags, func(t Tag) bool { return strings.EqualFold(t.Key, key) })
}
