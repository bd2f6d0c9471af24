package resolver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// detection is one run of a Resolver.
type detection struct {
	*Resolver
	config config.State
	// past is the history, with its memory aged.
	past  history
	began time.Time

	// evidence is what the sources have said in this detection.
	evidence platform.Evidence
	// answeredBy is the cloud that gave evidence.Metadata.
	answeredBy string
	// pending marks the sources that have not answered yet, or have failed. They keep their entries.
	pending [fact.NumSources]bool
	// wait is the cloud API's back-off, if this detection has changed it.
	wait *fact.Wait
	// inContainer is set on a container platform. Some have the variables of a pod.
	inContainer bool
	// session is with the cloud's metadata service, if that was asked.
	session *fetch.Session

	// These follow from the fields above, and resolve keeps them up to date.
	id     identity
	memory fact.Memory
	// kept has the past entries of the pending sources.
	kept fact.Memory
	// moved is set if the past is about another machine, and so is not used.
	moved bool
	// invalid has the problem of each source that gave a value which cannot be a label.
	invalid [fact.NumSources]*fact.Problem

	calls    fetch.Calls
	attempts []fact.Attempt
	warnings []string
}

// newDetection reads the local sources and the state file.
func newDetection(r *Resolver, past history, current config.State) *detection {
	d := &detection{Resolver: r, config: current, past: past, began: time.Now()}
	d.evidence = platform.Evidence{Getenv: r.Getenv, AllowedTags: r.allowedTags, CloudFiles: current.CloudFiles}
	for _, source := range []fact.Source{fact.Node, fact.Task, fact.Metadata, fact.ClusterObject, fact.CloudAPI} {
		d.pending[source] = true
	}
	d.readLocal()
	d.past.Sources = d.past.Sources.Aged(d.began)
	d.resolve()
	return d
}

// askSources asks the remote sources in order. A reply can be evidence, so the
// machine is identified anew after each, to decide what may be asked next.
func (d *detection) askSources(ctx context.Context) {
	for _, step := range []func(context.Context){d.readNode, d.askTask, d.askMetadata, d.readObject, d.askAPI} {
		step(ctx)
		d.resolve()
	}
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
		Source:  source,
		Target:  target,
		Outcome: fact.Skipped,
		At:      time.Now(),
		Problem: fact.Problem{Cause: why, Remedy: remedy},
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

// markFailed marks a source as failed, unless it has failed already.
func (d *detection) markFailed(source fact.Source, p *fact.Problem) {
	switch attempt := d.attemptAt(source); {
	case attempt == nil:
		_ = d.addAttempt(source, "", time.Now(), p)
	case attempt.Outcome != fact.Failed:
		attempt.Outcome, attempt.Problem = fact.Failed, *p.WithRemedy(d.usualRemedy(source, p.Reason))
	}
}

// failIfSeenBefore turns a server's "not found" into a failure if the source has
// answered before, so that its values are kept. A Node may be re-registering.
func (d *detection) failIfSeenBefore(source fact.Source, err error) error {
	p := fact.ProblemOf(err)
	if p == nil || p.Failed() || p.Status == 0 || d.kept[source].IsEmpty() {
		return err
	}
	gone := *p
	gone.Reason = fact.BadReply
	return &gone
}

func (d *detection) snapshot() *fact.Snapshot {
	for source := range fact.NumSources {
		if p := d.invalid[source]; p != nil {
			d.markFailed(source.Shown(), p)
		}
	}
	id, e := d.id, &d.evidence
	s := &fact.Snapshot{
		Provider: id.provider, Cloud: id.cloudChoice, Node: d.nodeLabel(), Tags: d.allowedTags,
		Memory: d.memory, HasHistory: d.past.config != nil || len(d.past.Sources) > 0,
		Notices: d.noticeSource(), Managed: id.distribution.Managed,
		Kubernetes: !id.distribution.Container && (id.distribution.Marker != nil || d.kube != nil),
		Evidence:   slices.Concat(e.Firmware.Items(), e.Token.Items(), e.Node.Items()),
		Attempts:   d.attempts, Calls: d.calls.All(), Warnings: slices.Concat(d.config.Warnings, d.warnings),
		At: time.Now(), Took: time.Since(d.began),
	}
	s.FillFromMemory()
	s.NodeUnread = d.pending[fact.Node] && s.Failed(fact.Node)
	s.Incomplete = d.OneShot && d.isIncomplete(s)
	_, idIsTheTasks := d.memory[fact.Task].ClaimFor(fact.Claim{Field: fact.InstanceID})
	s.HostHidden = id.hostHidden || idIsTheTasks
	for f := range fact.NumFields {
		if field := &s.Fields[f]; field.Value == "" {
			field.Remedy, field.Unavailable = d.remedyForEmpty(f)
		}
	}

	fresh := maps.Clone(d.kept)
	maps.DeleteFunc(fresh, func(_ fact.Source, entry fact.Entry) bool { return entry.Stale })
	confirmed := d.identify(fresh, d.config.Provider)
	s.Provider.Stale = confirmed.provider.Name != id.provider.Name
	s.Cloud.Stale = confirmed.cloudChoice.Name != id.cloudChoice.Name
	return s
}
