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

func (d *detection) ask(ctx context.Context, e *platform.Evidence, ask platform.AskFunc, ipv6 string) reply {
	client := fetch.Client{
		Transport: d.local(ipv6, nil), Method: fact.ViaMetadata, Timeout: d.MetadataTimeout, Calls: d.calls,
	}
	session, began := fetch.NewSession(client, d.endpoint), time.Now()
	answer, err := fetch.Guarded(ctx, &d.metadataGuard, func() (platform.Answer, error) { return ask(ctx, e, session) })
	return reply{session: session, answer: answer, err: err, began: began, took: time.Since(began)}
}

// askTask reads the endpoint that a container platform's variable names. Its answer makes the variable a strong sign.
func (d *detection) askTask(ctx context.Context, soFar decision) {
	d.pending[fact.Task] = false
	dist := soFar.distribution
	believed := dist.AskTask != nil
	for _, other := range d.Distributions {
		if !believed && d.config.Provider == "" && other.AskTask != nil && other.Marker.In(soFar.evidence) {
			dist = other
		}
	}
	if dist.AskTask == nil || d.MetadataProbe == probeNever {
		return
	}
	r := d.ask(ctx, soFar.evidence, dist.AskTask, "")
	if r.err == nil {
		r.err = lostKey(soFar.kept[fact.Task], r.answer, fact.Region)
	} else if !believed {
		r.err = fact.Absent("a variable names %s, but its endpoint does not confirm that", dist.Name)
	}
	d.Task = r.answer
	d.pending[fact.Task] = d.addAttempt(fact.Metadata, dist.Name, r.began, r.err).Failed()
}

func (d *detection) askMetadata(ctx context.Context, soFar decision) {
	d.pending[fact.Metadata] = false
	c, e := soFar.cloud, soFar.evidence
	var why string
	switch {
	case soFar.noCloud != "":
		why = soFar.noCloud
	case soFar.hostHidden:
		why = "on " + soFar.provider.Name + " the host is not yours"
	case c != nil && c.Ask == nil:
		why = "this cloud has no metadata service"
	case d.MetadataProbe == probeNever:
		why = "--metadata.probe is never"
	case c == nil:
		d.probe(ctx, soFar)
		return
	case c.NoService.In(e):
		why = "there is no service to ask: " + c.NoService(e).Why
	default:
		d.askNamedCloud(ctx, soFar)
		return
	}
	d.skip(fact.Metadata, soFar.cloudChoice.Name, why, "")
}

// askNamedCloud asks the cloud that the machine is known to be on, so no answer is a failure.
func (d *detection) askNamedCloud(ctx context.Context, soFar decision) {
	c := soFar.cloud
	r := d.ask(ctx, soFar.evidence, c.Ask, c.IPv6)
	r.cloud, r.err = c, failIfSeenBefore(soFar.kept[fact.Metadata], r.err)
	neverAnswered := r.answer.IsZero() && soFar.kept[fact.Metadata].IsEmpty()
	if p := fact.ProblemOf(r.err); p.Failed() && p.Stack == "" && neverAnswered && c.MayLackService.In(soFar.evidence) {
		r.err = fact.Absent("this machine may have no metadata service: %s", p.Cause)
	}
	if r.err == nil {
		spelled := r.answer
		if c.Normalize != nil {
			c.Normalize(soFar.evidence, &spelled.Values)
		}
		r.err = lostKey(soFar.kept[fact.Metadata], spelled, fact.InstanceType, fact.Region)
	}
	d.takeReply(r, soFar.evidence)
}

// lostKey returns a failure if a source no longer gives what a machine cannot lose, so that its last value is kept.
func lostKey(before fact.Entry, now platform.Answer, fields ...fact.Field) error {
	lost := ""
	for _, f := range fields {
		if _, had := before.Claim(f, fact.Stated); had && now.Values[f] == "" {
			lost = f.String()
		}
	}
	if before.Environment != "" && now.Environment == "" {
		lost = "environment"
	}
	if lost == "" {
		return nil
	}
	return fact.Fail(fact.BadReply, "the reply lacks the %s, which it had before", lost).
		WithRemedy("Wait for the service to recover: the exporter keeps the last value and asks again. " +
			"If it is gone for good, delete the state file and restart.")
}

func (d *detection) takeReply(r reply, e *platform.Evidence) {
	if p := fact.ProblemOf(r.err); p != nil {
		r.err = withUnreachableHint(p, r.cloud, e)
	}
	d.session = r.session
	d.pending[fact.Metadata] = d.addAttempt(fact.Metadata, r.cloud.Name, r.began, r.err).Failed()
	if !r.answer.IsZero() {
		d.Metadata, d.answeredBy = r.answer, r.cloud.Name
	}
}

// withUnreachableHint gives the cloud's own remedy to a failure to reach its service.
func withUnreachableHint(p *fact.Problem, c *platform.Cloud, e *platform.Evidence) *fact.Problem {
	unreachable := p.Reason == fact.Timeout || p.Reason == fact.Unreachable
	if !unreachable || p.Remedy != "" || c.UnreachableHint == nil {
		return p
	}
	return p.WithRemedy(c.UnreachableHint(e))
}

// mayProbe reports whether a cloud may be asked although nothing names it.
func (d *detection) mayProbe(c *platform.Cloud, e *platform.Evidence) bool {
	if c.Ask == nil || c.AskOnlyIfNamed || c.RuledOut.In(e) || c.NoService.In(e) {
		return false
	}
	endpointIsOnlySign := d.endpoint != nil && e.Firmware == platform.Firmware{}
	return d.MetadataProbe == probeAlways || endpointIsOnlySign || c.MayAsk.In(e)
}

// probe asks those clouds all at once. The first in the table to answer in its own shape wins, however late.
func (d *detection) probe(ctx context.Context, soFar decision) {
	var replies []reply
	for i := range d.Clouds {
		if c := &d.Clouds[i]; d.mayProbe(c, soFar.evidence) {
			replies = append(replies, reply{cloud: c})
		}
	}
	if replies == nil {
		d.skip(fact.Metadata, "", "nothing points to a cloud", "")
	}
	var asking sync.WaitGroup
	for i, r := range replies {
		asking.Go(func() {
			replies[i] = d.ask(ctx, soFar.evidence, r.cloud.Ask, r.cloud.IPv6)
			replies[i].cloud = r.cloud
		})
	}
	asking.Wait()

	if i := slices.IndexFunc(replies, func(r reply) bool { return !r.answer.IsZero() }); i >= 0 {
		d.takeReply(replies[i], soFar.evidence)
		return
	}
	for _, r := range replies {
		attempt := fact.NewAttempt(fact.Metadata, r.cloud.Name, r.began, r.err)
		attempt.Took = r.took
		if attempt.Problem.Stack == "" { // a panic stays a failure
			attempt.Outcome, attempt.Problem = fact.NotThisCloud, fact.Problem{Cause: attempt.Problem.Cause}
		}
		d.attempts = append(d.attempts, attempt)
	}
}
