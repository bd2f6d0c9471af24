package fact

import (
	"strings"
	"time"
)

// The defaults that the flags and the Go API share.
const (
	DefaultTTL             = 5 * time.Minute
	DefaultTimeout         = 10 * time.Second
	DefaultMetadataTimeout = time.Second
	DefaultNoticesInterval = 5 * time.Second
	DefaultSysfs           = "/sys"
	DefaultServiceAccount  = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// NodeName returns the given name, or else outside a pod the host name. In a pod that is the pod's own.
func NodeName(given string, inPod bool, hostname func() (string, error)) string {
	name := strings.TrimSpace(given)
	if name == "" && !inPod {
		name, _ = hostname() // without one, the label is empty
	}
	return ValidOrEmpty(name)
}

// Generic is the provider of a machine on no cloud and in no known kind of cluster.
const Generic = "generic"

// Kind is the name of the provider kind.
const Kind = "kind"

// Placeholder returns what the Go methods of a built-in provider say for a value
// that they do not know, or "" if they return an error. It never reaches a label.
func Placeholder(provider string, f Field) string {
	switch {
	case provider == Generic && (f == Cluster || f == Region):
		return "unknown"
	case provider == Kind && f == Cluster:
		return Kind
	default:
		return ""
	}
}
