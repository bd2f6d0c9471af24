package app

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metrics"
)

// checker sends the checks and collects their results as metrics.
type checker struct {
	timeout time.Duration
	logger  *slog.Logger
	desc    *prometheus.Desc
	running sync.WaitGroup

	mu     sync.Mutex
	route  http.RoundTripper
	checks []*check
}

type check struct {
	config.Target
	// cancel ends the request in flight. It is nil if there is none.
	cancel context.CancelFunc
	last   *fact.Check
	streak int
}

// newChecker returns a checker with no targets.
func newChecker(timeout time.Duration, logger *slog.Logger) *checker {
	return &checker{timeout: timeout, logger: logger, desc: prometheus.NewDesc("cloud_provider_connectivity_success",
		"Whether the target gave any HTTP answer to the last check.", []string{"target"}, nil)}
}

// Configure abandons the checks in flight and sets what later ones use. A
// result says nothing about another route, so none outlives its own.
func (c *checker) Configure(route http.RoundTripper, targets []config.Target) {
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
		if i := slices.Index(targets, old.Target); i >= 0 && route == c.route {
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
			result := c.head(ctx, route, k.Target)
			c.mu.Lock()
			defer c.mu.Unlock()
			if ctx.Err() == nil {
				c.finish(k, result)
			}
		})
	}
}

// Wait returns when no check is in flight.
func (c *checker) Wait() {
	c.running.Wait()
}

// Close abandons the checks in flight and waits for them.
func (c *checker) Close() {
	c.Configure(nil, nil)
	c.Wait()
}

func (c *checker) head(ctx context.Context, route http.RoundTripper, target config.Target) fact.Check {
	result := fact.Check{Target: target.Label, At: time.Now()}
	client := fetch.Client{Transport: route, Timeout: c.timeout, Calls: &fetch.Calls{}}
	reply, err := fetch.Send(ctx, client, fetch.Request{Method: http.MethodHead, URL: target.URL})
	if result.Status = reply.Status; reply.Status == 0 {
		result.Problem = fact.ProblemOf(err)
	}
	result.Took = time.Since(result.At)
	return result
}

func (c *checker) finish(k *check, result fact.Check) {
	p := result.Problem
	switch {
	case p == nil && (k.last == nil || k.last.Problem != nil):
		c.logger.Info("A connectivity check succeeds", "target", k.Label)
	case p != nil && (k.last == nil || k.last.Problem == nil || k.last.Problem.Reason != p.Reason || k.last.Problem.Remedy != p.Remedy):
		c.logger.Warn("A connectivity check is failing", "target", k.Label, "reason", p.Reason, "cause", p.Cause, "remedy", p.Remedy)
	}
	if k.streak++; p == nil {
		k.streak = 0
	}
	k.last, k.cancel = &result, nil
}

// Streak returns the shortest run of failures among the targets that fail, or 0.
func (c *checker) Streak() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	shortest := 0
	for _, k := range c.checks {
		// One in flight would not be checked again by a refresh.
		if k.cancel == nil && k.streak > 0 && (shortest == 0 || k.streak < shortest) {
			shortest = k.streak
		}
	}
	return shortest
}

// Results returns the last result of each target that has one.
func (c *checker) Results() []fact.Check {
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

// Describe implements prometheus.Collector.
func (c *checker) Describe(ch chan<- *prometheus.Desc) {
	ch <- c.desc
}

// Collect implements prometheus.Collector.
func (c *checker) Collect(ch chan<- prometheus.Metric) {
	for _, result := range c.Results() {
		ch <- metrics.Gauge(c.desc, metrics.Bool(result.Problem == nil), result.Target)
	}
}
