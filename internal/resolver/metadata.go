package resolver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

func (d *detection) newSession() *fetch.Session {
	client := fetch.Client{Transport: d.Local, Method: fact.ViaMetadata, Timeout: d.MetadataTimeout, Calls: &d.calls}
	return fetch.NewSession(client, d.Endpoint)
}

func (d *detection) askMetadata(ctx context.Context) {
	id := d.identify(d.kept)
	c, e := id.cloud, d.kept.view(id.cloud)
	var why string
	switch {
	case id.hidden != "":
		why = id.hidden
	case c != nil && c.Ask == nil:
		why = "this cloud has no metadata service"
	case d.Probe == ProbeNever:
		why = "--metadata.probe is never"
	case c == nil:
		d.probe(ctx, e)
		return
	case c.NoService.Find(e) != "":
		why = "there is no service to ask: " + c.NoService(e)
	default:
		d.askNamed(ctx, c, e)
		return
	}
	d.skip(fact.Metadata, id.place.Name, why, "")
	if c != nil && c.Name == d.kept.host {
		d.kept.Metadata = evidence.Answer{}
	}
}

// askNamed asks the cloud that the machine is known to be on, so silence is a failure.
func (d *detection) askNamed(ctx context.Context, c *cloud.Cloud, e *evidence.Evidence) {
	began, session := time.Now(), d.newSession()
	answer, err := c.Ask(ctx, e, session)
	d.heard(c, session, began, answer, vanished(err, e.Metadata != evidence.Answer{}))
}

func (d *detection) heard(c *cloud.Cloud, session *fetch.Session, began time.Time, answer evidence.Answer, err error) {
	if p := fact.ProblemOf(err); p != nil && p.Remedy == "" && (p.Reason == fact.Timeout || p.Reason == fact.Unreachable) {
		err = p.WithRemedy(c.Unblock)
	}
	d.session = session
	p := d.record(fact.Metadata, c.Name, began, err)
	if answer == (evidence.Answer{}) {
		return
	}
	d.hostIs(c)
	d.fresh.Metadata = answer
	if p.Failed() { // part of an answer
		answer = answer.Or(d.kept.Metadata)
	}
	d.kept.Metadata = answer
}

// hostIs forgets what any other cloud has said.
func (d *detection) hostIs(c *cloud.Cloud) {
	if d.kept.host != c.Name {
		d.learn(func(k *knowledge) { k.host, k.Metadata, k.API = c.Name, evidence.Answer{}, evidence.Answer{} })
	}
}

// probe asks, all at once, the clouds that may be asked although nothing names
// them. The first in the list to answer in its own shape wins, however late.
func (d *detection) probe(ctx context.Context, e *evidence.Evidence) {
	type result struct {
		cloud   *cloud.Cloud
		session *fetch.Session
		answer  evidence.Answer
		err     error
		took    time.Duration
	}
	all := d.Probe == ProbeAlways || d.Endpoint != nil && e.Firmware == evidence.Firmware{}
	var results []*result
	var wg sync.WaitGroup
	began := time.Now()
	for i := range d.Clouds {
		c := &d.Clouds[i]
		permitted := all || c.Variable != "" && d.Getenv(c.Variable) != ""
		if !permitted || c.Ask == nil || c.RuledOut.Find(e) != "" || c.NoService.Find(e) != "" {
			continue
		}
		r := &result{cloud: c, session: d.newSession()}
		results = append(results, r)
		wg.Go(func() {
			r.answer, r.err = c.Ask(ctx, e, r.session)
			r.took = time.Since(began)
		})
	}
	wg.Wait()

	if results == nil {
		d.skip(fact.Metadata, "", "nothing points to a cloud", "")
	}
	if i := slices.IndexFunc(results, func(r *result) bool { return r.answer != evidence.Answer{} }); i >= 0 {
		d.heard(results[i].cloud, results[i].session, began, results[i].answer, results[i].err)
		return
	}
	for _, r := range results {
		attempt := fact.Attempt{Source: fact.Metadata, Target: r.cloud.Name, Outcome: fact.NotThisCloud, At: began, Took: r.took}
		if r.err != nil {
			attempt.Problem.Cause = fact.ProblemOf(r.err).Cause
		}
		d.attempts = append(d.attempts, attempt)
	}
}
