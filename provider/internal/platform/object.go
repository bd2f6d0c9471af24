package platform

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Object is a named Kubernetes object. It is read only once the distribution is
// known, and only if no better source has one of the fields that it Gives.
type Object struct {
	Ref   Ref
	Gives []fact.Field
	// Needed marks a machine on which it is read whatever the other sources give.
	Needed Marker
	// Read takes the object's JSON. Decode makes one.
	Read func(body []byte) Answer
	// LastResort objects are not read for a field that a cloud API has filled.
	LastResort bool
}

// Decode returns an Object.Read that decodes only the keys that T names.
func Decode[T any](read func(T) fact.Values) func([]byte) Answer {
	return func(body []byte) Answer {
		var object T
		_ = json.Unmarshal(body, &object) // a key of the wrong type stays empty
		return Answer{Values: read(object)}
	}
}

// Ref names one object.
type Ref struct {
	// Group is empty for the core API group.
	Group     string
	Resource  string
	Namespace string
	Name      string
}

// ConfigMap returns the Ref of a ConfigMap.
func ConfigMap(namespace, name string) Ref {
	return Ref{Resource: "configmaps", Namespace: namespace, Name: name}
}

// Path returns the object's path in version v1 of its API.
func (r Ref) Path() string {
	path := "/api/v1"
	if r.Group != "" {
		path = "/apis/" + r.Group + "/v1"
	}
	if r.Namespace != "" {
		path += "/namespaces/" + r.Namespace
	}
	return path + "/" + r.Resource + "/" + url.PathEscape(r.Name)
}

func (r Ref) String() string {
	return r.Resource + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}
