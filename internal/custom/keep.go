package custom

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// keep gives s the values of last whose source has failed, marked stale.
func keep(s, last *fact.Snapshot, failed func(fact.Source) bool) {
	if failed(last.Provider.Source) {
		s.Provider, s.Managed = last.Provider, last.Managed
		s.Provider.Stale = true
	}
	if failed(last.Cloud.Source) {
		s.Cloud = last.Cloud
		s.Cloud.Stale = true
	}
	if s.Provider.Name != last.Provider.Name || s.Cloud.Name != last.Cloud.Name {
		return
	}
	if s.TagSource == fact.NoSource && (failed(last.TagSource) || failed(fact.Metadata)) {
		s.Tags, s.TagSource = last.Tags, last.TagSource
	}
	s.Kubernetes = s.Kubernetes || last.Kubernetes
	if s.Cloud.Stale {
		s.Notices = last.Notices
	}
	for f, old := range last.Fields {
		// A cloud API cannot be asked without what the metadata service gives.
		lost := failed(old.Source) || old.Source == fact.CloudAPI && failed(fact.Metadata) || old.Source == fact.ClusterObject && failed(fact.Node)
		if now := s.Fields[f]; lost && old.Value != "" && old.Value != now.Value && (now.Value == "" || old.Source > now.Source) {
			s.Fields[f] = kept(old)
		}
	}
}

func kept(v fact.Value) fact.Value {
	v.Stale = v.Value != ""
	return v
}
