package resolver

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// detection is one run of a Resolver.
//
// It holds the evidence twice. kept has the last good word of every source, and
// gives the labels. fresh lacks the sources that have just failed, and tells
// which labels rest on memory alone.
type detection struct {
	*Resolver
	memory

	outbound http.RoundTripper
	fresh    knowledge
	began    time.Time
	calls    fetch.Calls
	attempts []fact.Attempt

	// session is with the cloud's metadata service, if that was asked.
	session *fetch.Session
}

func (d *detection) run(ctx context.Context) *fact.Snapshot {
	d.readLocal()
	d.readNode(ctx)
	d.askMetadata(ctx)
	d.readObject(ctx)
	d.askAPI(ctx)
	return d.snapshot()
}

// learn applies what a working source said to both kinds of evidence.
func (d *detection) learn(apply func(k *knowledge)) {
	apply(&d.kept)
	apply(&d.fresh)
}

// record notes how a try at a source ended, and returns its problem, if any.
func (d *detection) record(source fact.Source, target string, began time.Time, err error) *fact.Problem {
	attempt := fact.Attempt{Source: source, Target: target, Outcome: fact.OK, At: began, Took: time.Since(began)}
	p := fact.ProblemOf(err)
	if p != nil {
		attempt.Problem, attempt.Outcome = *p, fact.NoValue
	}
	if p.Failed() {
		attempt.Outcome = fact.Failed
		attempt.Problem.Remedy = cmp.Or(p.Remedy, usualRemedy(source, p.Reason))
	}
	d.attempts = append(d.attempts, attempt)
	return p
}

func (d *detection) skip(source fact.Source, target, why, remedy string) {
	d.attempts = append(d.attempts, fact.Attempt{
		Source: source, Target: target, Outcome: fact.Skipped, At: time.Now(), Problem: fact.Problem{Cause: why, Remedy: remedy},
	})
}

// attemptAt returns the attempt that stands for a source, or nil.
func (d *detection) attemptAt(source fact.Source) *fact.Attempt {
	for i, a := range d.attempts {
		if a.Source == source && a.Outcome != fact.NotThisCloud {
			return &d.attempts[i]
		}
	}
	return nil
}

// vanished turns an absence into a failure if the source has answered before.
// A node does not stop being what it was because a 404 says so.
func vanished(err error, seenBefore bool) error {
	p := fact.ProblemOf(err)
	if p == nil || p.Failed() || !seenBefore {
		return err
	}
	gone := *p
	gone.Reason = fact.BadReply
	return &gone
}

func (d *detection) readLocal() {
	d.kept.Getenv = d.Getenv
	d.kept.Firmware = cmp.Or(evidence.ReadFirmware(d.Sysfs), d.kept.Firmware)
	d.fresh = knowledge{host: d.kept.host}
	d.fresh.Getenv, d.fresh.Firmware, d.fresh.API = d.Getenv, d.kept.Firmware, d.kept.API

	began := time.Now()
	token, err := evidence.ReadToken(d.ServiceAccount)
	if err = vanished(err, d.kept.Token != evidence.Token{}); err == nil {
		d.learn(func(k *knowledge) { k.Token = token })
	}
	if err == nil || fact.ProblemOf(err).Failed() {
		_ = d.record(fact.Token, "service account token", began, err)
	}
	name := cmp.Or(d.NodeName, d.kept.Token.NodeName, d.Hostname)
	d.learn(func(k *knowledge) { k.NodeName = name })
}

func (d *detection) snapshot() *fact.Snapshot {
	id, freshID := d.identify(d.kept), d.identify(d.fresh)
	s := &fact.Snapshot{
		Provider: id.provider, Cloud: id.place, Node: d.kept.NodeName, Managed: id.distro.Managed,
		Evidence: slices.Concat(d.kept.Firmware.Clues(), d.kept.Token.Clues(), d.kept.Node.Clues()),
		Fields:   d.resolve(id), Calls: d.calls.All(), At: time.Now(), Took: time.Since(d.began),
	}
	s.Attempts, s.Warnings = d.attempts, slices.Clone(d.settings.Warnings)
	s.Provider.Stale = freshID.provider.Name != id.provider.Name
	s.Cloud.Stale = freshID.place.Name != id.place.Name

	for f := range fact.NumFields {
		if field := &s.Fields[f]; field.Value == "" {
			field.Remedy = d.fillRemedy(id, f)
		}
	}
	return s
}
