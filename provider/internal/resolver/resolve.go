package resolver

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// rules are what deciding takes from the settings.
type rules struct {
	platform.Tables
	// forced is a provider or a cloud, or empty. forcesAdded is set if it is one that a program has added.
	forced      string
	forcesAdded bool
	overrides   fact.Values
	// hasKubeconfig shows a node of a cluster, as a token does.
	hasKubeconfig bool
}

// answers are what the sources have said in one detection.
type answers struct {
	platform.Evidence
	at time.Time
	// pending marks the sources that have not answered yet, or have failed.
	pending [fact.NumSources]bool
	// answeredBy is the cloud that gave Metadata.
	answeredBy string
	// added is what the providers of a program's registry gave.
	added fact.Entry
	// apiValidity is how long API is good for, and wait is the API's back-off if this detection has changed it.
	apiValidity time.Duration
	wait        *fact.Wait
}

// decision is the labels, and the memory for the next detection.
type decision struct {
	identity
	fields [fact.NumFields]fact.Value
	memory fact.Memory

	// news has what the sources said in this detection, and kept the past of those that are pending.
	news, kept fact.Memory
	// moved is set if the past is about another machine, and so was not used.
	moved bool
	// invalid has the problem of each source that gave a value which cannot be a label.
	invalid [fact.NumSources]*fact.Problem
}

// resolve decides every label. It is a pure function: it sends nothing, reads no clock, and changes no argument.
func resolve(r rules, a answers, past fact.Memory) decision {
	past = past.Aged(a.at)
	d := decision{kept: maps.Clone(past)}
	maps.DeleteFunc(d.kept, func(source fact.Source, _ fact.Entry) bool { return !a.pending[source] })

	// The provider and the cloud are the first that a source shows, or that a pending source showed.
	d.identity = r.identify(a, d.kept)

	// Each source's values are read as that provider and that cloud spell them.
	d.news, d.invalid = r.news(a, d.identity, d.kept)

	// A cloned disk inherits nothing.
	if len(past) > 0 && (past.Moved(d.news) || r.onAnotherCloud(a, past, d.news)) {
		d = resolve(r, a, nil)
		d.moved = true
		return d
	}

	// A source that answers replaces its entry, and one that fails keeps it, unless that is about something else.
	for _, source := range r.outdatedSources(a, d.identity, past) {
		delete(past, source)
		delete(d.kept, source)
	}
	d.memory = past.Update(d.news)
	api := d.memory[fact.CloudAPI]
	api.Wait = *cmp.Or(a.wait, new(past[fact.CloudAPI].Wait))
	if d.cloud != nil && (api.Wait != fact.Wait{} || !api.IsEmpty()) {
		api.Cloud = d.cloud.Name
	}
	d.memory[fact.CloudAPI] = api

	// Each field takes the first source that has it. What only a stale entry supports is stale.
	d.fields = d.memory.Fields()
	fresh := maps.Clone(d.kept)
	if maps.DeleteFunc(fresh, func(_ fact.Source, entry fact.Entry) bool { return entry.Stale }); len(fresh) < len(d.kept) {
		confirmed := r.identify(a, fresh)
		d.provider.Stale = confirmed.provider.Name != d.provider.Name
		d.cloudChoice.Stale = confirmed.cloudChoice.Name != d.cloudChoice.Name
	}
	return d
}

// outdatedSources returns those whose past is about another cloud, object or added provider than the machine's.
func (r rules) outdatedSources(a answers, id identity, past fact.Memory) (sources []fact.Source) {
	for _, source := range []fact.Source{fact.Metadata, fact.CloudAPI} {
		if id.hostHidden || !sameCloud(id.cloud, r.cloudNamed(past[source].Cloud)) {
			sources = append(sources, source)
		}
	}
	object, read := id.distribution.Object, past[fact.ClusterObject].Object
	if object != nil && read != "" && read != object.Ref.String() {
		sources = append(sources, fact.ClusterObject)
	}
	if a.added.Provider != "" && a.added.Provider != past[fact.Custom].Provider {
		sources = append(sources, fact.Custom)
	}
	return sources
}

// sameCloud counts a brand and its base as one.
func sameCloud(a, b *platform.Cloud) bool {
	return a != nil && b != nil && cmp.Or(a.Base, a.Name) == cmp.Or(b.Base, b.Name)
}

// onAnotherCloud reports whether a working source names a cloud that the past knows nothing of.
// The firmware cannot: it is the same, or the past would not be in use.
func (r rules) onAnotherCloud(a answers, past, news fact.Memory) bool {
	r.forced = ""
	now := r.identify(a, nil)
	if now.cloud == nil || now.cloudChoice.Source < fact.Token || sameInstance(past, news) {
		return false
	}
	known := false
	for _, entry := range past {
		cloud := r.cloudNamed(entry.Cloud)
		if sameCloud(cloud, now.cloud) {
			return false
		}
		known = known || cloud != nil
	}
	return known
}

// sameInstance reports whether the firmware or the metadata service gives an instance ID of the past.
func sameInstance(past, news fact.Memory) bool {
	ids := fact.Memory{fact.Firmware: news[fact.Firmware], fact.Metadata: news[fact.Metadata]}.InstanceIDs()
	return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(past.InstanceIDs(), id) })
}
