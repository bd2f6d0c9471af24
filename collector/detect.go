package collector

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// detect asks the detector. last is the result before, or nil.
func (c *Collector) detect(ctx context.Context, last *fact.Snapshot) *fact.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, c.options.timeout)
	defer cancel()
	answer := custom.Ask(ctx, &c.guard, c.detector)

	var s fact.Snapshot
	switch wrapped := answer.Wrapped; {
	case wrapped != nil && wrapped.WithPast != nil && last != nil: // a new detector is made for each detection
		s = *wrapped.WithPast(last.Memory)
	case wrapped != nil:
		s = *wrapped
	case answer.Provider == "" && answer.Kept && last != nil:
		s = allStale(*last)
	default:
		s.Provider = fact.Choice{Name: fact.Generic, Why: "the detector named no provider"}
		s.Node = fact.NodeName(os.Getenv("NODE_NAME"), os.Getenv("KUBERNETES_SERVICE_HOST") != "", os.Hostname)
	}
	if answer.Wrapped == nil {
		s.Attempts, s.Calls = nil, []fact.Call{{Method: fact.ViaMetadata, Took: answer.Attempt.Took}}
		s.At, s.Took = time.Now(), answer.Attempt.Took
	}
	if answer.Wrapped == nil || answer.Kept {
		s.Attempts = append(slices.Clip(s.Attempts), answer.Attempt)
	}
	if answer.Provider != "" {
		s = withAnswer(s, answer, last)
	}
	return &s
}

func allStale(s fact.Snapshot) fact.Snapshot {
	s.Provider.Stale, s.Restored = true, false
	for f := range s.Fields {
		s.Fields[f].Stale = s.Fields[f].Value != ""
	}
	return s
}

// withAnswer gives the provider's methods the last word, also in saying that there is no value.
// One that fails keeps what it last gave.
func withAnswer(s fact.Snapshot, answer custom.Answer, last *fact.Snapshot) fact.Snapshot {
	wrapped := answer.Wrapped
	if wrapped == nil || answer.Provider != wrapped.Provider.Name {
		s.Provider = fact.Choice{Name: answer.Provider, Why: custom.Why, Source: fact.Custom, Stale: s.Provider.Stale}
	}
	if wrapped == nil || answer.Cloud != wrapped.Cloud.Name {
		s.Cloud = fact.Choice{Name: answer.Cloud, Why: custom.Why, Source: fact.Custom}
	}
	for i, claim := range answer.Claims {
		if wrapped != nil && claim.Value == wrapped.Fields[claim.Field].Value { // the method only passes it on
			answer.Claims[i].Value = s.Fields[claim.Field].Value
		}
	}

	news, past := fact.Memory{fact.Custom: answer.Entry}, fact.Memory{}
	if last != nil && (wrapped != nil || last.Added.Provider == answer.Provider) {
		past = fact.Memory{fact.Custom: last.Added}.Aged(s.At)
	}
	if past.Moved(news) {
		past = nil
	}
	s.Added = past.Update(news)[fact.Custom]
	for f := range fact.NumFields {
		switch claim, _ := s.Added.Claim(f, fact.Stated); {
		case claim.Value == s.Fields[f].Value && (claim.Value == "" || !claim.Stale):
		case claim.Value == "":
			s.Fields[f] = fact.Value{}
		default:
			s.Fields[f] = fact.Value{Value: claim.Value, Source: fact.Custom, Stale: claim.Stale, Seen: claim.Seen}
		}
	}
	if wrapped == nil || !maps.Equal(answer.Tags.ByKey(), wrapped.Tags.ByKey()) {
		s.Tags = s.Added.Tags
	}
	return s
}
