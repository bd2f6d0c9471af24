package app

import (
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const maxChecksInFlight = 32

// checker sends the connectivity checks. It is the cache's fact.Companion.
// Scrapes take mu, so nothing is logged while it is held.
type checker struct {
	timeout time.Duration
	logger  *slog.Logger
	running sync.WaitGroup
	// slots limits the checks in flight, each of which holds a TLS connection.
	slots chan struct{}

	mu     sync.Mutex
	route  http.RoundTripper
	checks []*check
}

type check struct {
	config.Target
	// cancel ends the request in flight. It is nil if there is none.
	cancel   context.CancelFunc
	last     *fact.Check
	failures int
}

// newChecker returns a checker with no targets.
func newChecker(timeout time.Duration, logger *slog.Logger) *checker {
	return &checker{timeout: timeout, logger: logger, slots: make(chan struct{}, maxChecksInFlight)}
}

// configure cancels the checks in flight and sets what later ones use. It
// drops the results of an old route.
func (c *checker) configure(route http.RoundTripper, targets []config.Target) {
	c.mu.Lock()
	defer c.mu.Unlock()
	checks := make([]*check, len(targets))
	for i, target := range targets {
		checks[i] = &check{Target: target}
	}
	for _, old := range c.checks {
		if old.cancel != nil {
			old.cancel()
		}
		if i := slices.IndexFunc(targets, func(t config.Target) bool { return reflect.DeepEqual(t, old.Target) }); i >= 0 && route == c.route {
			checks[i].last = old.last
		}
	}
	c.route, c.checks = route, checks
}

// Start checks every target that is not being checked already, and returns at once.
func (c *checker) Start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.checks {
		if k.cancel != nil {
			continue
		}
		ctx, cancel := context.WithCancel(context.Background())
		k.cancel = cancel
		route := c.route
		c.running.Go(func() {
			defer cancel()
			c.slots <- struct{}{}
			defer func() { <-c.slots }()
			result := c.head(ctx, route, k.Target)
			if before, stored := c.store(ctx, k, result); stored {
				c.log(before, result)
			}
		})
	}
}

// wait returns when no check is in flight.
func (c *checker) wait() {
	c.running.Wait()
}

// close cancels the checks in flight and waits for them.
func (c *checker) close() {
	c.configure(nil, nil)
	c.wait()
}

func (c *checker) head(ctx context.Context, route http.RoundTripper, target config.Target) fact.Check {
	result := fact.Check{Target: target.Label, At: time.Now()}
	client := fetch.Client{Transport: route, Timeout: c.timeout, Calls: &fetch.Calls{}}
	reply, err := fetch.Send(ctx, client, fetch.Request{Method: http.MethodHead, URL: target.URL})
	if result.Status = reply.Status; reply.Status == 0 {
		result.Problem = fact.ProblemOf(err)
	} else if valid := target.ValidStatusCodes; len(valid) > 0 && !slices.Contains(valid, reply.Status) {
		result.Problem = fact.Fail(fact.BadReply, "the answer was HTTP %d, and valid_status_codes is %v", reply.Status, valid).
			WithRemedy("A proxy that inspects TLS may be answering with its block page: have this host allowed. If the target itself answered, add the status to valid_status_codes.")
	}
	result.Took = time.Since(result.At)
	return result
}

// store keeps a result unless its check was cancelled, and returns the one before.
func (c *checker) store(ctx context.Context, k *check, result fact.Check) (before *fact.Check, stored bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return nil, false
	}
	if k.failures++; result.Problem == nil {
		k.failures = 0
	}
	before, k.last, k.cancel = k.last, &result, nil
	return before, true
}

func (c *checker) log(before *fact.Check, now fact.Check) {
	switch p := now.Problem; {
	case p == nil && (before == nil || before.Problem != nil):
		c.logger.Info("A connectivity check succeeds", "target", now.Target)
	case p != nil && (before == nil || before.Problem == nil || before.Problem.Reason != p.Reason || before.Problem.Remedy != p.Remedy):
		c.logger.Warn("A connectivity check is failing", "target", now.Target, "reason", p.Reason, "cause", p.Cause, "remedy", p.Remedy)
	}
}

// Failures returns the fewest failures in a row among the targets that fail, or 0.
func (c *checker) Failures() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	shortest := 0
	for _, k := range c.checks {
		// One in flight would not be checked again by a refresh.
		if k.cancel == nil && k.failures > 0 && (shortest == 0 || k.failures < shortest) {
			shortest = k.failures
		}
	}
	return shortest
}

// results returns the last result of each target that has one.
func (c *checker) results() []fact.Check {
	c.mu.Lock()
	defer c.mu.Unlock()
	var results []fact.Check
	for _, k := range c.checks {
		if k.last != nil {
			results = append(results, *k.last)
		}
	}
	return results
}
