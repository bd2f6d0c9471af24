package platform

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Marker looks for one sign of a cloud or a distribution.
type Marker func(e *Evidence) Match

// Match is what a Marker found. It is zero if the sign is not there.
type Match struct {
	// Why says what was found, in words for a person.
	Why    string
	Source fact.Source
}

// Found reports whether the sign is there.
func (m Match) Found() bool {
	return m.Why != ""
}

// Find looks for the marker. A nil Marker is never found.
func (m Marker) Find(e *Evidence) Match {
	if m == nil {
		return Match{}
	}
	return m(e)
}

// In reports whether the marker is found in the evidence.
func (m Marker) In(e *Evidence) bool {
	return m.Find(e).Found()
}

// When is found when test passes. source is where test looks.
func When(source fact.Source, why string, test func(e *Evidence) bool) Marker {
	return func(e *Evidence) Match {
		if test(e) {
			return Match{why, source}
		}
		return Match{}
	}
}

// Always is a Marker that is always found.
func Always(*Evidence) Match {
	return Match{Why: "always"}
}

// On is found when the evidence names that cloud.
func On(cloud string) Marker {
	return When(fact.NoSource, "the cloud is "+cloud, func(e *Evidence) bool { return e.Cloud == cloud })
}

// Any is found when one of the markers is.
func Any(markers ...Marker) Marker {
	return func(e *Evidence) Match {
		for _, marker := range markers {
			if match := marker(e); match.Found() {
				return match
			}
		}
		return Match{}
	}
}

// Both is found when a and b are. Its source is that of a.
func Both(a, b Marker) Marker {
	return func(e *Evidence) Match {
		first := a(e)
		if !first.Found() {
			return Match{}
		}
		if second := b.Find(e); second.Found() {
			return Match{first.Why + ", and " + second.Why, first.Source}
		}
		return Match{}
	}
}

// Not is found when marker is not.
func Not(marker Marker, why string) Marker {
	return When(fact.NoSource, why, func(e *Evidence) bool { return !marker.In(e) })
}

// OutsidePod is found when marker is, unless the process runs in a Kubernetes pod.
func OutsidePod(marker Marker) Marker {
	return func(e *Evidence) Match {
		if e.Env("KUBERNETES_SERVICE_HOST") != "" {
			return Match{}
		}
		return marker(e)
	}
}

// Label is found when the Node has a label with that key.
func Label(key string) Marker {
	return When(fact.Node, "the Node has the label "+key, func(e *Evidence) bool { return e.Node.HasLabel(key) })
}

// LabelPrefix is found when the key of a Node label starts with prefix.
func LabelPrefix(prefix string) Marker {
	return When(fact.Node, "the Node has a label "+prefix+"*", func(e *Evidence) bool {
		for key := range e.Node.Labels {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
		return false
	})
}

// LabelIs is found when a label of the Node has that value.
func LabelIs(key, value string) Marker {
	return When(fact.Node, "the Node has the label "+key+"="+value, func(e *Evidence) bool {
		return e.Node.Labels[key] == value && e.Node.HasLabel(key)
	})
}

// Annotation is found when the Node has an annotation with that key.
func Annotation(key string) Marker {
	return When(fact.Node, "the Node has the annotation "+key, func(e *Evidence) bool {
		return e.Node.Annotations[key] != ""
	})
}

// ProviderID is found when the Node's providerID starts with prefix.
func ProviderID(prefix string) Marker {
	return When(fact.Node, "the Node's providerID starts with "+prefix, func(e *Evidence) bool {
		return strings.HasPrefix(e.Node.ProviderID, prefix)
	})
}

// OSImage is found when the name of the Node's operating system starts with prefix.
func OSImage(prefix string) Marker {
	return When(fact.Node, "the Node's osImage starts with "+prefix, func(e *Evidence) bool {
		return strings.HasPrefix(e.Node.OSImage, prefix)
	})
}

// Kubelet is found when the kubelet's version contains part.
func Kubelet(part string) Marker {
	return When(fact.Node, "the kubelet's version contains "+part, func(e *Evidence) bool {
		return strings.Contains(e.Node.KubeletVersion, part)
	})
}

// NodeName is found when the node's name matches pattern.
func NodeName(pattern *fact.Pattern, whose string) Marker {
	return When(fact.Node, "the node's name has the form of "+whose, func(e *Evidence) bool {
		return pattern.Matches(e.NodeName)
	})
}

// NameOfUnreadNode is NodeName as a weak sign: anyone can choose a name, so it counts only in a pod whose Node
// has never been read.
func NameOfUnreadNode(pattern *fact.Pattern, whose string) Marker {
	return func(e *Evidence) Match {
		if !e.InPod || e.NodeSeen {
			return Match{}
		}
		return NodeName(pattern, whose)(e)
	}
}

// Issuer is found when the service account token's issuer matches pattern.
func Issuer(pattern *fact.Pattern, whose string) Marker {
	return When(fact.Token, "the token was issued by "+whose, func(e *Evidence) bool {
		return pattern.Matches(e.Token.Issuer)
	})
}

// Proof is found when the cloud itself has said that the node is provider's.
func Proof(provider, why string) Marker {
	return Any(
		When(fact.Metadata, why, func(e *Evidence) bool { return e.Metadata.Proves == provider }),
		When(fact.CloudAPI, why, func(e *Evidence) bool { return e.API.Proves == provider }))
}

// WeakProof is Proof by a tag or attribute that a user can set. A Node that has been
// read would have the provider's own signs, so then this does not count.
func WeakProof(provider, why string) Marker {
	return When(fact.Metadata, why, func(e *Evidence) bool { return e.Metadata.Proves == provider && !e.NodeSeen })
}

// Variable is found when one of the environment variables has a value.
func Variable(names ...string) Marker {
	return func(e *Evidence) Match {
		for _, name := range names {
			if e.Env(name) != "" {
				return Match{"the variable " + name + " is set", fact.Environment}
			}
		}
		return Match{}
	}
}

// DMI is found when a firmware field starts with prefix, in any letter case.
func DMI(field DMIField, prefix string) Marker {
	return DMIMatches(field, prefix, func(value string) bool {
		return len(value) >= len(prefix) && strings.EqualFold(value[:len(prefix)], prefix)
	})
}

// DMIMatches is found when a firmware field passes a test.
func DMIMatches(field DMIField, says string, test func(value string) bool) Marker {
	return When(fact.Firmware, "the firmware's "+field.String()+" says "+says, func(e *Evidence) bool {
		return test(e.Firmware[field])
	})
}
