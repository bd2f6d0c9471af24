package resolver

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// A program that detects once has no next refresh, so it retries what Azure and AWS say to retry.

func isTransient(a fact.Attempt) bool {
	return a.Problem.Reason == fact.Throttled || a.Problem.Reason == fact.ServerError && a.Problem.Stack == ""
}

// worthRetrying leaves out an API that an earlier run's back-off has kept from being asked, and an added provider.
func worthRetrying(s *fact.Snapshot) bool {
	return slices.ContainsFunc(s.Attempts, func(a fact.Attempt) bool {
		return isTransient(a) && !a.Repeated && a.Source != fact.Custom
	})
}

// sleepWithin waits for about a second, doubling with each try, if that leaves time for another.
func sleepWithin(ctx context.Context, try int) bool {
	const timeToTry = 250 * time.Millisecond
	wait := fact.BackOff(time.Second, time.Hour, try)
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

// withoutOutageWait lets a retry ask the cloud API again, if the back-off is one that this detection began.
func withoutOutageWait(past fact.Memory, timeout time.Duration) fact.Memory {
	past = maps.Clone(past)
	if entry := past[fact.CloudAPI]; entry.Wait.Outages > 0 && time.Since(entry.Wait.Since) < timeout {
		entry.Wait.Until = time.Time{}
		past[fact.CloudAPI] = entry
	}
	return past
}

// isIncomplete reports whether a label is empty that a throttled or faulty source might have given.
func isIncomplete(s *fact.Snapshot, id identity) bool {
	for f := range fact.NumFields {
		couldGive := func(a fact.Attempt) bool { return isTransient(a) && mightHave(id, a.Source, f) }
		if f.Primary() && s.Fields[f].Value == "" && slices.ContainsFunc(s.Attempts, couldGive) {
			return true
		}
	}
	return false
}
