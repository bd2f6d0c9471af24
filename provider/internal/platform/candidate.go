package platform

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Candidate is the values that one source offers for the fields.
type Candidate struct {
	Source fact.Source
	Values fact.Values
	Rank   fact.Rank
}

// ClusterName returns a candidate for the cluster alone.
func ClusterName(source fact.Source, name string) Candidate {
	return Candidate{Source: source, Values: fact.Values{fact.Cluster: name}}
}

// ClusterInLabel takes the cluster's name from a Node label.
func ClusterInLabel(key string) func(*Evidence) []Candidate {
	return func(e *Evidence) []Candidate {
		return []Candidate{ClusterName(fact.Node, e.Node.Label(key))}
	}
}

// ClusterInNodeName parses the cluster's name from the node's.
func ClusterInNodeName(pattern *fact.Pattern) func(*Evidence) []Candidate {
	return func(e *Evidence) []Candidate {
		return []Candidate{{Source: fact.Node, Values: pattern.Extract(e.NodeName), Rank: fact.Parsed}}
	}
}
