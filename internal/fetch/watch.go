package fetch

import (
	"context"
	"net/http"
	"sync"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Watcher stands between an SDK and the network for the length of one call.
//
// The SDKs flatten the errors that they get into text, and their own errors
// quote replies. A Watcher remembers how the last request really went, so that
// the SDK's error need not be read. It also ties every request to the call's
// context, from which the AWS credentials cache would detach it.
type Watcher struct {
	ctx context.Context

	mu   sync.Mutex
	sent bool
	last *fact.Problem
}

// Watch returns a Watcher whose requests end with ctx.
func Watch(ctx context.Context) *Watcher {
	return &Watcher{ctx: ctx}
}

// Over returns a client that sends through next and reports to w.
func (w *Watcher) Over(next Doer) Doer {
	return watched{w, next}
}

// Sent reports whether any request was made.
func (w *Watcher) Sent() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sent
}

// Problem returns why the SDK failed at the named step: what went wrong with
// the last request, or else that it could make no sense of the reply.
func (w *Watcher) Problem(step string) *fact.Problem {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.last != nil:
		p := *w.last
		p.Cause = step + ": " + p.Cause
		return &p
	case w.ctx.Err() != nil:
		return fact.Fail(fact.Timeout, "%s: the request timed out", step)
	default:
		return fact.Fail(fact.BadReply, "%s: the reply could not be understood", step)
	}
}

type watched struct {
	watcher *Watcher
	next    Doer
}

func (c watched) Do(req *http.Request) (*http.Response, error) {
	w := c.watcher
	resp, err := c.next.Do(req.WithContext(w.ctx))
	outcome := err
	if err == nil {
		outcome = CheckStatus("the request to "+req.URL.Host, resp.StatusCode)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sent, w.last = true, fact.ProblemOf(outcome)
	return resp, err
}
