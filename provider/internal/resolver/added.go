package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// askAdded asks the providers that a program has added, and reports whether the built-in sources are still to
// be asked. One that fails might be the right one, so then they are not, and they keep what they last gave.
// With nothing to keep, its error is returned.
func (d *detection) askAdded(ctx context.Context) (askBuiltIn bool, err error) {
	detector, forced := d.registry.Lookup(d.config.Provider)
	if !forced {
		if d.config.Provider != "" || d.registry.Names() == nil {
			return true, nil
		}
		var cancel context.CancelFunc
		ctx, cancel = fetch.HalfDeadline(ctx) // the built-in sources may be needed after it
		defer cancel()
		detector = d.registry
	}
	answer := custom.Ask(ctx, &d.addedGuard, detector)
	d.attempts = append(d.attempts, answer.Attempt)
	d.calls.Add(fact.ViaMetadata, answer.Attempt.At)
	if wrapped := answer.Wrapped; wrapped != nil {
		d.attempts, d.addedNotices = append(d.attempts, wrapped.Attempts...), wrapped.Notices
		for i, c := range answer.Claims {
			answer.Claims[i].Stale = wrapped.Fields[c.Field].Stale && wrapped.Fields[c.Field].Value == c.Value
		}
		if !wrapped.Success() { // its empty fields may have been lost to the failure
			answer.Kept = true
			answer.Claims = slices.DeleteFunc(answer.Claims, func(c fact.Claim) bool { return c.Value == "" })
		}
	}
	if answer.Provider != "" || forced {
		clear(d.pending[:])
	}
	d.added, d.pending[fact.Custom] = answer.Entry, answer.Kept
	if answer.Provider == "" && answer.Kept && !forced && d.past.config == nil {
		return false, cmp.Or(answer.DetectErr, error(&answer.Attempt.Problem))
	}
	return answer.Provider == "" && !answer.Kept && !forced, nil
}
