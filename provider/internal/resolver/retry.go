package resolver

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// A program that detects once has no next refresh, so it retries what Azure and AWS say to retry.

const firstRetryWait = time.Second

func isTransient(a fact.Attempt) bool {
	return a.Problem.Reason == fact.Throttled || a.Problem.Reason == fact.ServerError && a.Problem.Stack == ""
}

// worthRetrying leaves out an API that an earlier run's back-off has kept from being asked.
func worthRetrying(s *fact.Snapshot) bool {
	return slices.ContainsFunc(s.Attempts, func(a fact.Attempt) bool { return isTransient(a) && !a.Repeated })
}

// sleepWithin waits for about that long, if that leaves time for another try.
func sleepWithin(ctx context.Context, wait time.Duration) bool {
	const timeToTry = 250 * time.Millisecond
	wait += rand.N(wait / 5)
	if deadline, _ := ctx.Deadline(); time.Until(deadline) < wait+timeToTry {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// endOutageWait lets a retry ask the cloud API again, if the back-off is one that the last try began.
func (d *detection) endOutageWait() {
	entry := d.past.Sources[fact.CloudAPI]
	if entry.Wait.Outages > 0 && time.Since(entry.Wait.Since) < d.DetectionTimeout {
		entry.Wait.Until = time.Time{}
		d.past.Sources[fact.CloudAPI] = entry
		d.resolve()
	}
}

// isIncomplete reports whether a label is empty that a throttled or faulty source might have given.
func (d *detection) isIncomplete(s *fact.Snapshot) bool {
	for f := range fact.NumFields {
		couldGive := func(a fact.Attempt) bool { return isTransient(a) && mightHave(d.id, a.Source, f) }
		if f.Primary() && s.Fields[f].Value == "" && slices.ContainsFunc(s.Attempts, couldGive) {
			return true
		}
	}
	return false
}
