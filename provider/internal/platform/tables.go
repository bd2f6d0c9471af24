package platform

import (
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Tables are the platforms that can be detected, each list in order of precedence.
type Tables struct {
	Clouds        []Cloud
	Distributions []Distribution
	// PlainObject is read in a cluster that matches no distribution.
	PlainObject *Object
	Annotations Annotations
}

// Annotations are the keys of those that a rule reads. The others can hold secrets, and are dropped at once.
type Annotations struct {
	// Markers are kept only as being there.
	Values, Markers []string
}

// From returns what is kept of a Node's annotations.
func (a Annotations) From(all map[string]string) (kept map[string]string) {
	for _, key := range slices.Concat(a.Markers, a.Values) {
		if all[key] == "" {
			continue
		}
		if kept == nil { // an empty map for each of thousands of Nodes would count
			kept = map[string]string{}
		}
		if kept[key] = "present"; slices.Contains(a.Values, key) {
			kept[key] = all[key]
		}
	}
	return kept
}

// NodeKind is a kind of Node that changes how other sources are read, such as one
// with no metadata service. Its name is in the state file, and must not change.
type NodeKind struct {
	Name string
	Sign Marker
}

// Marker is found on a Node of this kind, also while the Node cannot be read.
func (k NodeKind) Marker(e *Evidence) Match {
	if match := k.Sign(e); match.Found() || e.NodeKind != k.Name {
		return match
	}
	return Match{Why: "the Node was of the kind " + k.Name + " when it was last read", Source: fact.Node}
}

// NodeKind returns the name of the first kind whose sign is in the evidence, or "".
func (t Tables) NodeKind(e *Evidence) string {
	for i := range t.Clouds {
		for _, kind := range t.Clouds[i].NodeKinds {
			if kind.Sign.In(e) {
				return kind.Name
			}
		}
	}
	return ""
}
