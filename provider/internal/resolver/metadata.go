package resolver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// reply is the result of asking one metadata service.
type reply struct {
	cloud   *platform.Cloud
	session *fetch.Session
	answer  platform.Answer
	err     error
	began   time.Time
	took    time.Duration
}

func (d *detection) ask(ctx context.Context, ask platform.AskFunc, e *platform.Evidence) reply {
	r := d.resolver
	client := fetch.Client{Transport: r.Local, Method: fact.ViaMetadata, Timeout: r.MetadataTimeout, Calls: &d.calls}
	session, began := fetch.NewSession(client, r.Endpoint), time.Now()
	answer, err := fetch.Guarded(ctx, &r.metadataGuard, func() (platform.Answer, error) { return ask(ctx, e, session) })
	return reply{session: session, answer: answer, err: err, began: began, took: time.Since(began)}
}

// askTask reads a container platform's own endpoint.
func (d *detection) askTask(ctx context.Context) {
	id := d.identify(kept)
	if id.distribution.AskTask == nil || d.resolver.Probe == ProbeNever {
		return
	}
	r := d.ask(ctx, id.distribution.AskTask, d.evidenceFor(kept, id))
	p := d.addAttempt(fact.Metadata, id.provider.Name, r.began, failIfSeenBefore(r.err, d.state.task.answered))
	d.state.task.update(r.answer, p != nil)
}

func (d *detection) askMetadata(ctx context.Context) {
	id := d.identify(kept)
	c, e := id.cloud, d.evidenceFor(kept, id)
	var why string
	switch {
	case id.noCloud != "":
		why = id.noCloud
	case id.hostHidden:
		why = "on " + id.provider.Name + " the host is not yours"
	case c != nil && c.Ask == nil:
		why = "this cloud has no metadata service"
	case d.resolver.Probe == ProbeNever:
		why = "--metadata.probe is never"
	case c == nil:
		d.probe(ctx, e)
		return
	case c.NoService.In(e):
		why = "there is no service to ask: " + c.NoService(e).Why
	default: // the machine is known to be on this cloud, so no answer is a failure
		r := d.ask(ctx, c.Ask, e)
		seenBefore := !e.Metadata.IsZero() || d.state.saved.has(fact.Metadata) && d.state.saved.AnsweredBy == c.Name
		r.cloud, r.err = c, failIfSeenBefore(r.err, seenBefore)
		if p := fact.ProblemOf(r.err); p.Failed() && p.Stack == "" && r.answer.IsZero() && !seenBefore && c.MayLackService.In(e) {
			r.err = fact.Absent("this machine may have no metadata service: %s", p.Cause)
		}
		d.storeMetadata(r)
		return
	}
	d.skip(fact.Metadata, id.place.Name, why, "")
	if c != nil && c.Name == d.state.answeredBy {
		d.state.metadata.update(platform.Answer{}, false)
	}
}

func (d *detection) storeMetadata(r reply) {
	p := fact.ProblemOf(r.err)
	if hint := r.cloud.UnreachableHint; hint != nil && p != nil && p.Remedy == "" && (p.Reason == fact.Timeout || p.Reason == fact.Unreachable) {
		r.err = p.WithRemedy(hint(d.evidenceFor(kept, d.identify(kept))))
	}
	d.session, d.metadataFailed = r.session, d.addAttempt(fact.Metadata, r.cloud.Name, r.began, r.err).Failed()
	if !r.answer.IsZero() {
		d.state.setAnsweredBy(r.cloud.Name)
		d.state.metadata.update(r.answer, d.metadataFailed)
	}
}

// probe asks, all at once, the clouds that may be asked although nothing names
// them. The first in the list to answer in its own shape wins, however late.
func (d *detection) probe(ctx context.Context, e *platform.Evidence) {
	all := d.resolver.Probe == ProbeAlways || d.resolver.Endpoint != nil && e.Firmware == platform.Firmware{}
	var clouds []*platform.Cloud
	for i := range d.resolver.Clouds {
		if c := &d.resolver.Clouds[i]; c.Ask != nil && !c.AskOnlyIfNamed && (all || c.MayAsk.In(e)) && !c.RuledOut.In(e) && !c.NoService.In(e) {
			clouds = append(clouds, c)
		}
	}
	if clouds == nil {
		d.skip(fact.Metadata, "", "nothing points to a cloud", "")
	}
	replies := make([]reply, len(clouds))
	var asking sync.WaitGroup
	for i, c := range clouds {
		asking.Go(func() {
			replies[i] = d.ask(ctx, c.Ask, e)
			replies[i].cloud = c
		})
	}
	asking.Wait()

	if i := slices.IndexFunc(replies, func(r reply) bool { return !r.answer.IsZero() }); i >= 0 {
		d.storeMetadata(replies[i])
		return
	}
	for _, r := range replies {
		attempt := fact.NewAttempt(fact.Metadata, r.cloud.Name, r.began, r.err)
		if attempt.Took = r.took; attempt.Problem.Stack == "" { // a panic stays a failure
			attempt.Outcome, attempt.Problem = fact.NotThisCloud, fact.Problem{Cause: attempt.Problem.Cause}
		}
		d.attempts = append(d.attempts, attempt)
	}
}
