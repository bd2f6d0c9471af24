package resolver

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// startOfOurs matches a state file that is cut short, or that a power cut has filled with zeros.
var startOfOurs = fact.NewPattern(`^[\s\x00]*(?:\{\s*(?:"[a-z]*"?:?\s*)?)?[\s\x00]*$|^\s*\{\s*"version":\s*\d`)

// stateVersion2 is the format that is written.
type stateVersion2 struct {
	Version int                        `json:"version"`
	Machine machine                    `json:"machine"`
	Sources map[fact.Source]savedEntry `json:"sources"`
}

type savedEntry struct {
	// Kind is the one trait that each source has. Only an object can name an environment beside it.
	Kind              string `json:"kind,omitempty"`
	ObjectEnvironment string `json:"environment,omitempty"`
	fact.Entry
}

// canBeSaved leaves out overrides, defaults and the providers that a program adds.
func canBeSaved(source fact.Source) bool {
	return source > fact.Default && source < fact.Custom
}

func (s state) encode() []byte {
	file := stateVersion2{s.Version, s.Machine, map[fact.Source]savedEntry{}}
	for source, entry := range s.Sources {
		saved := savedEntry{Kind: cmp.Or(entry.NodeKind, entry.LaunchType, entry.Object, entry.Environment), Entry: entry}
		if source == fact.ClusterObject {
			saved.ObjectEnvironment = entry.Environment
		}
		if canBeSaved(source) && !entry.IsEmpty() {
			file.Sources[source] = saved
		}
	}
	text, _ := json.MarshalIndent(file, "", "  ") // it has only strings, numbers and times
	return append(text, '\n')
}

func decodeVersion2(text []byte) (state, error) {
	var file stateVersion2
	err := json.Unmarshal(text, &file)
	s := state{file.Version, file.Machine, fact.Memory{}}
	for source, saved := range file.Sources {
		saved.Traits = map[fact.Source]fact.Traits{
			fact.Node:          {NodeKind: saved.Kind},
			fact.Task:          {LaunchType: saved.Kind},
			fact.Metadata:      {Environment: saved.Kind},
			fact.ClusterObject: {Object: saved.Kind, Environment: saved.ObjectEnvironment},
		}[source]
		s.Sources[source] = saved.Entry
	}
	return s, err
}

func parseState(text []byte) (state, error) {
	if !json.Valid(text) {
		if startOfOurs.Regexp().Match(text) {
			return state{}, errDamaged
		}
		return state{}, errNotStateFile
	}
	var header struct {
		Version float64
		Machine json.RawMessage
	}
	_ = json.Unmarshal(text, &header) // any other JSON leaves it empty
	var s state
	var err error
	switch {
	case header.Version > stateVersion:
		return state{}, errLaterVersion
	case header.Machine == nil:
		return state{}, errNotStateFile
	case header.Version == 1:
		s, err = migrateVersion1(text)
	default:
		s, err = decodeVersion2(text)
	}
	if err != nil || s.Version < 1 || !s.valid() {
		return state{}, errDamaged
	}
	return s, nil
}

// valid reports whether everything that can reach a label may be one.
func (s state) valid() bool {
	const maxClaims = 4 * int(fact.NumFields) // one for each rank
	for source, entry := range s.Sources {
		invalid := func(c fact.Claim) bool { return c.Value == "" || fact.CheckValue(c.Value) != nil }
		if !canBeSaved(source) || len(entry.Claims) > maxClaims || slices.ContainsFunc(entry.Claims, invalid) {
			return false
		}
	}
	return fact.CheckValue(s.Machine.Node) == nil
}
