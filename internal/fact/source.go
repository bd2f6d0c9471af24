package fact

import "errors"

// Source is where a value came from. The order of the constants is the order
// of precedence, so a source cannot exist without a place in it.
type Source int

// The sources, from the lowest precedence to the highest.
const (
	NoSource Source = iota
	Default
	CloudAPI
	Environment
	File
	ClusterObject
	Firmware
	Token
	Node
	Metadata
	Task   // a container platform's own endpoint, which users see as Metadata
	Custom // a provider that a Go program added
	Override

	// NumSources is the number of sources: range over it to visit them all.
	NumSources
)

// String returns the name of the source. That of Shown is the value of the label source.
func (s Source) String() string {
	return [NumSources]string{
		Default:       "default",
		CloudAPI:      "cloud_api",
		Environment:   "environment",
		File:          "file",
		ClusterObject: "cluster_object",
		Firmware:      "firmware", Token: "token", Node: "node", Metadata: "metadata", Task: "task",
		Custom: "custom", Override: "override",
	}[s]
}

// Shown returns the source that users see.
func (s Source) Shown() Source {
	if s == Task {
		return Metadata
	}
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (s Source) MarshalText() ([]byte, error) {
	return []byte(s.String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Source) UnmarshalText(text []byte) error {
	for *s = range NumSources {
		if s.String() == string(text) {
			return nil
		}
	}
	return errors.New("unknown source")
}

// Method is the kind of upstream service behind a source.
type Method string

// The methods, as the label method spells them.
const (
	ViaMetadata   Method = "metadata"
	ViaKubernetes Method = "kubernetes"
	ViaCloudAPI   Method = "cloud_api"
)

// Method returns the kind of service that s calls, or "" for a local source.
func (s Source) Method() Method {
	switch s {
	case Metadata, Custom:
		return ViaMetadata
	case Node, ClusterObject:
		return ViaKubernetes
	case CloudAPI:
		return ViaCloudAPI
	default:
		return ""
	}
}
