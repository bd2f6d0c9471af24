package evidence

import (
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Marker looks for one sign of a cloud or a provider. It returns what it found,
// in words for a person, or "" if the sign is not there.
type Marker func(e *Evidence) string

// Find looks for the marker. A nil Marker is never found.
func (m Marker) Find(e *Evidence) string {
	if m == nil {
		return ""
	}
	return m(e)
}

// On is found when the evidence names that cloud.
func On(cloud string) Marker {
	return when("the cloud is "+cloud, func(e *Evidence) bool { return e.Cloud == cloud })
}

// Any is found when one of the markers is.
func Any(markers ...Marker) Marker {
	return func(e *Evidence) string {
		for _, marker := range markers {
			if found := marker(e); found != "" {
				return found
			}
		}
		return ""
	}
}

// Both is found when a and b are.
func Both(a, b Marker) Marker {
	return func(e *Evidence) string {
		if first, second := a(e), b(e); first != "" && second != "" {
			return first + ", and " + second
		}
		return ""
	}
}

// Label is found when the Node has a label with that key. A key that ends in a
// slash stands for every label under that prefix.
func Label(key string) Marker {
	return func(e *Evidence) string {
		for k := range e.Node.Labels {
			if k == key || strings.HasSuffix(key, "/") && strings.HasPrefix(k, key) {
				return "the Node has the label " + key
			}
		}
		return ""
	}
}

// LabelIs is found when a label of the Node has that value.
func LabelIs(key, value string) Marker {
	return when("the Node has the label "+key+"="+value, func(e *Evidence) bool { return e.Node.Labels[key] == value })
}

// Annotation is found when the Node has an annotation with that key.
func Annotation(key string) Marker {
	return when("the Node has the annotation "+key, func(e *Evidence) bool { return e.Node.Annotations[key] != "" })
}

// ProviderID is found when the Node's providerID starts with prefix.
func ProviderID(prefix string) Marker {
	return when("the Node's providerID starts with "+prefix, func(e *Evidence) bool {
		return strings.HasPrefix(e.Node.ProviderID, prefix)
	})
}

// OSImage is found when the name of the Node's operating system starts with prefix.
func OSImage(prefix string) Marker {
	return when("the Node's osImage is "+prefix, func(e *Evidence) bool { return strings.HasPrefix(e.Node.OSImage, prefix) })
}

// Kubelet is found when the kubelet's version holds part.
func Kubelet(part string) Marker {
	return when("the kubelet's version holds "+part, func(e *Evidence) bool {
		return strings.Contains(e.Node.KubeletVersion, part)
	})
}

// NodeName is found when the node's name matches pattern.
func NodeName(pattern *regexp.Regexp, looksLike string) Marker {
	return when("the node's name is like "+looksLike, func(e *Evidence) bool { return pattern.MatchString(e.NodeName) })
}

// Issuer is found when the service account token's issuer matches pattern.
func Issuer(pattern *regexp.Regexp, whose string) Marker {
	return when("the token was issued by "+whose, func(e *Evidence) bool { return pattern.MatchString(e.Token.Issuer) })
}

// Proof is found when the cloud itself has said that the node is provider's.
func Proof(provider, sign string) Marker {
	return when(sign, func(e *Evidence) bool { return e.Metadata.Proves == provider || e.API.Proves == provider })
}

// DMI is found when the named firmware file starts with prefix, in any letter case.
func DMI(file, prefix string) Marker {
	return DMIMatches(file, prefix, func(value string) bool {
		return len(value) >= len(prefix) && strings.EqualFold(value[:len(prefix)], prefix)
	})
}

// DMIMatches is found when the named firmware file passes a test.
func DMIMatches(file, says string, test func(value string) bool) Marker {
	return when("the firmware's "+file+" says "+says, func(e *Evidence) bool {
		for _, f := range e.Firmware.files() {
			if f.name == file {
				return test(*f.value)
			}
		}
		return false
	})
}

func when(found string, test func(e *Evidence) bool) Marker {
	return func(e *Evidence) string {
		if test(e) {
			return found
		}
		return ""
	}
}

// Extract returns the groups of pattern that are named after a field, such as
// (?P<zone>…). It returns no values if text does not match.
func Extract(pattern *regexp.Regexp, text string) fact.Values {
	var values fact.Values
	if match := pattern.FindStringSubmatch(text); match != nil {
		for f := range fact.NumFields {
			if i := pattern.SubexpIndex(f.String()); i >= 0 {
				values[f] = match[i]
			}
		}
	}
	return values
}
