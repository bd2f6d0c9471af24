package fetch

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const (
	defaultGrace = 100 * time.Millisecond
	// maxAbandoned limits the goroutines that calls which never return can leak.
	maxAbandoned = 100

	panicRemedy = "This is a bug, not an outage. Report it with the stack trace from the log: " +
		"to the author of the provider if your program added one, else to cloud_provider_exporter."
)

// Guard counts the calls to one source that have not returned.
type Guard struct {
	// Grace is how long a call may take after its context has ended, to report its
	// own, better error. The default is 100 ms.
	Grace time.Duration

	running atomic.Int32
}

// Guarded runs a call that may panic or ignore its context. It returns soon
// after ctx ends even if call does not, and turns a panic into a failure.
func Guarded[T any](ctx context.Context, g *Guard, call func() (T, error)) (T, error) {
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
		var r result
		returned := false
		defer func() {
			if !returned {
				r.err = panicked(recover())
			}
			g.running.Add(-1)
			done <- r
		}()
		r.value, r.err = call()
		returned = true
	}()

	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(cmp.Or(g.Grace, defaultGrace)):
		return zero, fact.Fail(fact.Timeout, "the call did not return in time")
	}
}

// panicked describes the result of recover, which is nil after runtime.Goexit.
func panicked(value any) *fact.Problem {
	p := fact.Fail(fact.ServerError, "the call panicked: %.200q", fmt.Sprint(value))
	if value == nil {
		p.Cause = "the call ended its goroutine"
	}
	p.Remedy, p.Stack = panicRemedy, string(debug.Stack())
	return p
}

// HalfDeadline returns a context that ends when half of ctx's time is left, so
// that a source which hangs leaves time for those after it.
func HalfDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}
