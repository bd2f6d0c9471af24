package fact

// Source is where a value came from.
type Source string

// The sources. Sources gives their precedence.
const (
	Override      Source = "override"
	Custom        Source = "custom" // a provider that a Go program added
	Metadata      Source = "metadata"
	Node          Source = "node"
	Token         Source = "token"
	Firmware      Source = "firmware"
	ClusterObject Source = "cluster_object"
	File          Source = "file"
	Environment   Source = "environment"
	CloudAPI      Source = "cloud_api"
	Default       Source = "default"
)

// Sources returns every source, the one that wins first.
func Sources() []Source {
	return []Source{Override, Custom, Metadata, Node, Token, Firmware, ClusterObject, File, Environment, CloudAPI, Default}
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

// Claim is what one source says.
type Claim struct {
	Source Source
	Values Values
	// Parsed marks values that were cut out of another name. Any value that
	// is stated outright beats them, whatever its source.
	Parsed bool
}
