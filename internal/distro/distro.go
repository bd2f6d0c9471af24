// Package distro is the table of providers: the Kubernetes distributions and
// managed services that run a cluster. The cloud under one is a separate question.
package distro

import (
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
)

// Distro is one provider. Only Name and Marker are required.
type Distro struct {
	Name   string
	Marker evidence.Marker

	// Cloud is the cloud that the provider implies.
	Cloud string
	// Managed providers name every cluster, so a missing name is worth a warning.
	Managed bool
	// Local providers run on a developer's machine, and hide it.
	Local bool
	// Offsite marks a node that is on no cloud, whatever its hardware suggests.
	Offsite evidence.Marker
	// Recorded marks a node whose cluster, region and account are those of the
	// cluster's record in a cloud, and never those of its labels.
	Recorded evidence.Marker

	// Pool is the Node label that names its pool.
	Pool string
	// Claims returns what the evidence says on this provider.
	Claims func(e *evidence.Evidence) []fact.Claim
	// Object is where the provider keeps what else it knows.
	Object *Object
}

// Object is a named Kubernetes object. It is read only once the provider is
// known, and only if one of the fields that it Gives is still open.
type Object struct {
	Ref   kube.Ref
	Gives []fact.Field
	Read  func(kube.Object) fact.Values
	// LastResort objects are not read for a field that a cloud API has filled.
	LastResort bool
}

// Plain returns the provider of a machine that matches no row of the table. It
// has the name of its cloud, or Generic.
func Plain(name string) Distro {
	return Distro{Name: name, Object: kubeadmConfig()}
}

func always(*evidence.Evidence) string { return "always" }

func cluster(source fact.Source, name string) fact.Claim {
	return fact.Claim{Source: source, Values: fact.Values{fact.Cluster: name}}
}

// clusterInLabel takes the cluster's name from a Node label that matches shape.
func clusterInLabel(key, shape string) func(*evidence.Evidence) []fact.Claim {
	pattern := regexp.MustCompile(shape)
	return func(e *evidence.Evidence) []fact.Claim {
		return []fact.Claim{cluster(fact.Node, pattern.FindString(e.Node.Label(key)))}
	}
}

// clusterInNodeName cuts the cluster's name out of the node's.
func clusterInNodeName(pattern *regexp.Regexp) func(*evidence.Evidence) []fact.Claim {
	return func(e *evidence.Evidence) []fact.Claim {
		return []fact.Claim{{Source: fact.Node, Values: evidence.Extract(pattern, e.NodeName), Parsed: true}}
	}
}
