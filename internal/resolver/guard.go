package resolver

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const (
	// grace lets code that does heed its context report its own, better error.
	grace = 100 * time.Millisecond
	// maxAbandoned bounds the goroutines that code which never returns can pile up.
	maxAbandoned = 100
)

// guard counts the calls to one source that have not returned.
type guard struct {
	running atomic.Int32
}

// guarded calls code that is not ours to trust. It returns soon after ctx ends
// even if call does not, and turns a panic into a failure.
func guarded[T any](ctx context.Context, g *guard, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var zero T
	if g.running.Load() >= maxAbandoned {
		return zero, fact.Fail(fact.Timeout, "%d earlier calls have never returned", maxAbandoned)
	}
	g.running.Add(1)
	done := make(chan result, 1)
	go func() {
		r := result{err: fact.Fail(fact.ServerError, "the call panicked")}
		defer func() {
			_ = recover() // r says so
			g.running.Add(-1)
			done <- r
		}()
		r.value, r.err = call()
	}()

	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(grace):
		return zero, fact.Fail(fact.Timeout, "the call did not return in time")
	}
}
