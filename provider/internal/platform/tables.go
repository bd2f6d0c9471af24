package platform

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Tables are the platforms that can be detected, each list in order of precedence.
type Tables struct {
	Clouds        []Cloud
	Distributions []Distribution
	// PlainObject is read in a cluster that matches no distribution.
	PlainObject *Object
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
