package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// detection is one run of a Resolver.
type detection struct {
	resolver *Resolver
	state    state
	settings *config.Loaded
	// route carries requests to cloud APIs.
	route *fetch.Route

	// first is set until a detection has ended.
	first    bool
	began    time.Time
	nodeName string
	// inContainer is set on a container platform. Some have the variables of a pod.
	inContainer, inPod bool
	calls              fetch.Calls
	attempts           []fact.Attempt
	// session is with the cloud's metadata service, if that was asked.
	session        *fetch.Session
	metadataFailed bool
}

func newDetection(r *Resolver, before state, current config.State) *detection {
	d := &detection{resolver: r, state: before, settings: current.Settings, route: current.Route, first: before.settings == nil, began: time.Now()}
	if d.settings != before.settings {
		d.state.settings, d.state.backOff = d.settings, apiBackOff{}
		if d.state.api.kept.Tags == nil {
			d.state.tagsDue = time.Time{}
		}
	}
	d.state.expire()
	return d
}

// run reads the sources in order. Each step identifies the machine anew from
// the evidence so far, to decide what it may ask.
func (d *detection) run(ctx context.Context) *fact.Snapshot {
	d.readLocal()
	d.replaceUnlessFailed(fact.Token)
	d.readNode(ctx)
	d.replaceUnlessFailed(fact.Node)
	d.askTask(ctx)
	d.askMetadata(ctx)
	d.replaceUnlessFailed(fact.Metadata)
	d.readObject(ctx)
	d.askAPI(ctx)
	d.dropSavedIfMoved()
	return d.snapshot()
}

// evidence returns one side of the records, without what another cloud than
// this one has said. cloud may be nil.
func (d *detection) evidence(v view, cloud *platform.Cloud) *platform.Evidence {
	s := &d.state
	e := &platform.Evidence{
		Firmware: s.firmware.kept, Token: s.token.get(v), NodeName: d.nodeName, Node: s.node.get(v),
		Object: s.object.get(v), KubeContext: string(s.context.get(v)), Task: s.task.get(v), Getenv: d.resolver.Getenv, InPod: d.inPod, AllowedTags: d.resolver.Tags, CloudFiles: d.settings.CloudFiles,
	}
	if cloud != nil {
		e.Cloud = cloud.Name
	}
	if e.Cloud == s.answeredBy {
		e.Metadata, e.API = s.metadata.get(v), s.api.kept
	}
	return e
}

// evidenceFor is evidence for a machine that has been identified.
func (d *detection) evidenceFor(v view, id identity) *platform.Evidence {
	e := d.evidence(v, id.cloud)
	e.Provider = id.provider.Name
	return e
}

// addAttempt notes how a try at a source ended, and returns its problem, if any.
func (d *detection) addAttempt(source fact.Source, target string, began time.Time, err error) *fact.Problem {
	attempt := fact.NewAttempt(source, target, began, err)
	if p := &attempt.Problem; p.Failed() {
		p.Remedy = cmp.Or(p.Remedy, d.usualRemedy(source, p.Reason))
	}
	d.attempts = append(d.attempts, attempt)
	return fact.ProblemOf(err)
}

func (d *detection) skip(source fact.Source, target, why, remedy string) {
	d.attempts = append(d.attempts, fact.Attempt{
		Source: source, Target: target, Outcome: fact.Skipped, At: time.Now(), Problem: fact.Problem{Cause: why, Remedy: remedy},
	})
}

// attemptAt returns the first attempt at a source, or nil.
func (d *detection) attemptAt(source fact.Source) *fact.Attempt {
	for i, a := range d.attempts {
		if a.Source == source && a.Outcome != fact.NotThisCloud {
			return &d.attempts[i]
		}
	}
	return nil
}

// failIfSeenBefore turns an absence into a failure if the source has answered
// before, so that its values are kept. A Node that gives 404 may be re-registering.
func failIfSeenBefore(err error, seenBefore bool) error {
	p := fact.ProblemOf(err)
	if p == nil || p.Failed() || !seenBefore {
		return err
	}
	gone := *p
	gone.Reason = fact.BadReply
	return &gone
}

func (d *detection) snapshot() *fact.Snapshot {
	id, confirmed, e := d.identify(kept), d.identify(fresh), d.evidence(kept, nil)
	s := &fact.Snapshot{
		Provider: id.provider, Cloud: id.place, Node: d.nodeLabel(), Managed: id.distribution.Managed,
		Evidence: slices.Concat(e.Firmware.Items(), e.Token.Items(), e.Node.Items()),
		Fields:   d.resolveFields(id), Calls: d.calls.All(), At: time.Now(), Took: time.Since(d.began),
	}
	s.Attempts, s.Warnings = d.attempts, slices.Clone(d.settings.Warnings) // resolveFields can add an attempt
	s.Tags, s.TagSource = d.tags(id)
	s.Notices = d.noticeSource(id)
	s.Kubernetes = !id.distribution.Container && (id.distribution.Marker != nil || d.resolver.Kube != nil)
	s.Provider.Stale = confirmed.provider.Name != id.provider.Name
	s.Cloud.Stale = confirmed.place.Name != id.place.Name
	for f := range fact.NumFields {
		if field := &s.Fields[f]; field.Value == "" {
			field.Remedy = d.remedyForEmpty(id, f)
		}
	}
	return s
}
