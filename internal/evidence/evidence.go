// Package evidence holds what has been learnt about a machine. Which cloud and
// which provider it belongs to are pure functions of that.
package evidence

import (
	"cmp"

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
	// Metadata and API are what the cloud's metadata service and its API said.
	Metadata Answer
	API      Answer
	// Object is what the provider's named Kubernetes object said.
	Object fact.Values
	// Context is the name of the kubeconfig's current context.
	Context string
	// Getenv reads the process's environment.
	Getenv func(string) string
	// Cloud is the cloud that the rest of the evidence names. It is set for the
	// markers of providers.
	Cloud string
}

// Answer is what a cloud said about the machine.
type Answer struct {
	Values fact.Values
	// Proves is the provider that the answer is proof of, if any.
	Proves string
	// Environment, ResourceGroup and ResourceID place the machine in a cloud
	// whose API needs more than Values to find it.
	Environment   string
	ResourceGroup string
	ResourceID    string
}

// Or returns a with its empty parts taken from other.
func (a Answer) Or(other Answer) Answer {
	return Answer{
		Values:        a.Values.Or(other.Values),
		Proves:        cmp.Or(a.Proves, other.Proves),
		Environment:   cmp.Or(a.Environment, other.Environment),
		ResourceGroup: cmp.Or(a.ResourceGroup, other.ResourceGroup),
		ResourceID:    cmp.Or(a.ResourceID, other.ResourceID),
	}
}
