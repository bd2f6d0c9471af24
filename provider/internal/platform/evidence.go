// Package platform has the types that describe a cloud or a distribution, the
// evidence that is gathered about a machine, and the markers that read it.
//
// A platform's code only fetches and parses. Precedence, validation, kept
// values and back-off belong to the resolver.
package platform

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Evidence is everything that the sources have said. A part that could not be
// read is zero.
type Evidence struct {
	Firmware Firmware
	Token    Token
	// NodeName is known even when the Node itself could not be read.
	NodeName string
	Node     Node
	// NodeSeen is set if the Node has been read, now or before it began to fail.
	NodeSeen bool
	// NodeKind is the name of the Node's NodeKind. It is remembered while the Node cannot be read.
	NodeKind string
	// LastNode is what the Node gave when it was last read. It is set only while the Node cannot be read.
	LastNode fact.Entry
	// Metadata and API are what the cloud's metadata service and its API said.
	Metadata Answer
	API      Answer
	// Task is what a container platform's own endpoint said.
	Task Answer
	// Object is what the distribution's Kubernetes object said.
	Object Answer
	// KubeContext is the name of the kubeconfig's current context.
	KubeContext string
	// CloudFiles is the content of the files that a cloud's own package has read.
	CloudFiles config.CloudFiles
	// AllowedTags are the tags to look for.
	AllowedTags fact.Tags
	// Getenv reads the process's environment.
	Getenv func(string) string
	// InPod is set in a Kubernetes pod, which changes what a remedy should say.
	InPod bool
	// InCluster is set if there is a Kubernetes API to ask.
	InCluster bool

	// Cloud and Provider are set once they are known. The markers of
	// distributions can use Cloud.
	Cloud, Provider string
}

// Env returns the first of the named environment variables that has a value.
func (e *Evidence) Env(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(e.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// Answer is what a cloud said about the machine.
type Answer struct {
	Values fact.Values
	// Proves is the provider that the answer is proof of, if any.
	Proves string
	// Traits are remembered while the service fails.
	fact.Traits
	// Tags is nil if none are allowed, or the service does not show tags.
	Tags fact.Tags
	// Details is what else the cloud's own code needs in the same detection. It may be nil.
	Details Details
}

// Details is implemented by a type that is private to one cloud.
type Details interface {
	// IsDetails has no behaviour. It keeps other types out of Answer.Details.
	IsDetails()
}

// IsZero reports whether the cloud has said nothing.
func (a Answer) IsZero() bool {
	return a.Values == fact.Values{} && a.Proves == "" && a.Details == nil
}
