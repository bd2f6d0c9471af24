package resolver

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// saved is the result from before a restart. Its values are used as kept values
// of their sources, until those sources work again.
type saved struct {
	// document is nil if there is none, or it is about another machine.
	*document
	// replaced marks the sources that have answered since, or are no longer asked.
	replaced [fact.NumSources]bool
}

// stands reports whether what was saved from a source is still in use. Local
// sources are simply read again.
func (s *saved) stands(source fact.Source) bool {
	return s.document != nil && !s.replaced[source] && (source.Method() != "" || source == fact.Token)
}

// has reports whether something that was saved from a source is still in use.
func (s *saved) has(source fact.Source) bool {
	return s.stands(source) && (s.Provider.Source == source || s.Cloud.Source == source ||
		slices.ContainsFunc(s.Values, func(v savedValue) bool { return v.Source == source }))
}

// replaceUnlessFailed is called after the step that reads a source.
func (d *detection) replaceUnlessFailed(source fact.Source) {
	if !slices.ContainsFunc(d.attempts, func(a fact.Attempt) bool { return a.Source == source && a.Outcome == fact.Failed }) {
		d.state.saved.replaced[source] = true
	}
	d.dropSavedIfMoved()
}

func (d *detection) machine() savedMachine {
	firmware := d.state.firmware.kept
	return savedMachine{Node: strings.ToLower(d.nodeName), Firmware: fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(firmware[:], "\n"))))}
}

// restore takes over the state file's content, unless it is another machine's.
func (d *detection) restore() {
	file := d.resolver.stateFile
	if file.read(); file.content == nil || file.content.Machine != d.machine() {
		return
	}
	d.state.saved, d.state.seen = saved{document: file.content}, map[sourcedValue]time.Time{}
	for _, v := range file.content.Values {
		f, _ := fact.FieldNamed(v.Field)
		d.state.seen[sourcedValue{v.Source, f, v.Value}] = v.Seen
	}
}

// dropSavedIfMoved drops everything that was saved if a working source gives
// another cloud, region, zone or instance, as on a cloned disk.
func (d *detection) dropSavedIfMoved() {
	s := &d.state.saved
	if s.document == nil {
		return
	}
	// The firmware is unchanged, so it cannot contradict a cloud that a better source gave.
	now, before := d.identify(fresh), d.resolver.cloudNamed(cmp.Or(s.Cloud.Name, s.AnsweredBy))
	moved := before != nil && now.cloud != nil && now.place.Source >= fact.Token && now.place.Source != fact.Override &&
		now.cloud != before && now.cloud.Name != before.Base && now.cloud.Base != before.Name
	for _, c := range d.freshCandidates(d.identify(kept)) {
		for _, f := range []fact.Field{fact.Region, fact.Zone, fact.InstanceID} {
			known, same := false, false
			for _, v := range s.Values {
				known, same = known || v.Field == f.String(), same || v.Field == f.String() && v.Value == c.Values[f]
			}
			moved = moved || canBeSaved(c.Source) && c.Values[f] != "" && known && !same
		}
	}
	if moved {
		*s = saved{}
	}
}

func (c savedChoice) choice() fact.Choice {
	return fact.Choice{Name: c.Name, Why: "the state file has it, from the source " + c.Source.String(), Source: c.Source}
}

// savedCloud returns the cloud from before the restart while its source has not
// answered. found is false if that does not apply; cloud is nil for "no cloud".
func (d *detection) savedCloud(v view) (cloud *platform.Cloud, place fact.Choice, found bool) {
	s := &d.state.saved
	if v == fresh || s.document == nil || !s.stands(s.Cloud.Source) {
		return nil, fact.Choice{}, false
	}
	cloud = d.resolver.cloudNamed(s.Cloud.Name)
	return cloud, s.Cloud.choice(), cloud != nil || s.Cloud.Name == ""
}

// savedProvider is savedCloud for the provider. It returns a zero Choice if it does not apply.
func (d *detection) savedProvider(v view) fact.Choice {
	if s := &d.state.saved; v == kept && s.document != nil && s.stands(s.Provider.Source) {
		return s.Provider.choice()
	}
	return fact.Choice{}
}

// savedCandidates returns the saved values that are still in use.
func (d *detection) savedCandidates(id identity) []platform.Candidate {
	s := &d.state.saved
	if s.document == nil || d.settings.Provider == fact.Generic {
		return nil
	}
	var all []platform.Candidate
	for _, v := range s.Values {
		ofAnotherCloud := s.AnsweredBy != "" && (id.cloud == nil || id.cloud.Name != s.AnsweredBy && id.cloud.Base != s.AnsweredBy)
		if !s.stands(v.Source) || ofAnotherCloud && (v.Source == fact.Metadata || v.Source == fact.CloudAPI) {
			continue
		}
		c := platform.Candidate{Source: v.Source, Rank: platform.Rank(slices.Index(rankNames(), v.Rank))}
		f, _ := fact.FieldNamed(v.Field)
		c.Values[f] = v.Value
		all = append(all, c)
	}
	return all
}

// document returns what to save of a finished detection: no override, and no evidence.
func (d *detection) document(s *fact.Snapshot) *document {
	choice := func(c fact.Choice) savedChoice {
		if !canBeSaved(c.Source) {
			return savedChoice{}
		}
		return savedChoice{c.Name, c.Source}
	}
	doc := &document{
		Version: stateVersion, Machine: d.machine(), Provider: choice(s.Provider), Cloud: choice(s.Cloud),
		AnsweredBy: d.state.answeredBy, Values: []savedValue{},
	}
	if old := &d.state.saved; doc.AnsweredBy == "" && (old.has(fact.Metadata) || old.has(fact.CloudAPI)) {
		doc.AnsweredBy = old.AnsweredBy
	}
	if s.TagSource != fact.NoSource {
		doc.Tags = &savedTags{s.TagSource, map[string]string{}}
		for _, tag := range s.Tags {
			doc.Tags.Values[tag.Key] = tag.Value
		}
	}
	for _, c := range d.state.candidates {
		for f := range fact.NumFields {
			if value := c.Values[f]; value != "" && canBeSaved(c.Source) {
				seen := d.state.seen[sourcedValue{c.Source, f, value}].UTC().Truncate(time.Second)
				doc.Values = append(doc.Values, savedValue{f.String(), value, c.Source, rankNames()[c.Rank], seen})
			}
		}
	}
	return doc
}
