// Package connectivity checks that URLs can be reached by the route that cloud
// APIs take. Its Checker is a prometheus.Collector with a cache of its own, so a
// check neither starts nor fails a detection.
package connectivity

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const (
	// maxInFlight limits the checks in flight, each of which holds a TLS connection.
	maxInFlight = 32
	// A failed check is repeated after firstRetry, doubling to lastRetry.
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// Checker keeps the last result for each target. It has no timer: a check is
// repeated when someone looks at a result that has expired.
type Checker struct {
	ttl, timeout time.Duration
	logger       *slog.Logger
	desc         *prometheus.Desc
	slots        chan struct{}
	running      sync.WaitGroup

	// Scrapes take mu, so nothing is logged while it is held.
	mu     sync.Mutex
	checks []*check
	route  *fetch.Route
	// ctx ends with the route. After Close no new one is made.
	ctx    context.Context
	cancel context.CancelFunc
	closed bool
}

type check struct {
	config.Target
	inFlight bool
	last     *fact.Check
	expires  time.Time
	retry    time.Duration
}

// New returns a Checker with no targets. timeout limits one check.
func New(ttl, timeout time.Duration, logger *slog.Logger) *Checker {
	return &Checker{
		ttl:     max(ttl, time.Second),
		timeout: timeout,
		logger:  logger,
		slots:   make(chan struct{}, maxInFlight),
		cancel:  func() {},
		desc: prometheus.NewDesc("cloud_provider_connectivity_success",
			"Whether the last check of the target passed.", []string{"target"}, nil),
	}
}

// Restart cancels the checks in flight, drops every result, and checks these targets.
func (c *Checker) Restart(route *fetch.Route, targets []config.Target) {
	c.mu.Lock()
	if !c.closed {
		c.cancel()
		c.ctx, c.cancel = context.WithCancel(context.Background())
		c.route, c.checks = route, nil
		for _, target := range targets {
			c.checks = append(c.checks, &check{Target: target})
		}
	}
	c.mu.Unlock()
	c.Refresh()
}

// Refresh starts a check of each target whose result has expired, and returns at once.
func (c *Checker) Refresh() {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, route := c.ctx, c.route
	for _, k := range c.checks {
		if c.closed || k.inFlight || time.Now().Before(k.expires) {
			continue
		}
		k.inFlight = true
		c.running.Go(func() {
			c.slots <- struct{}{}
			result := Check(ctx, route, k.Target, c.timeout)
			<-c.slots
			if before, stored := c.store(ctx, k, result); stored {
				c.log(before, result)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			k.inFlight = false // only now, so that a blocked log holds one goroutine for each target
		})
	}
}

// store keeps a result unless its check was cancelled, and returns the one before.
func (c *Checker) store(ctx context.Context, k *check, result fact.Check) (before *fact.Check, stored bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return nil, false
	}
	lifetime := c.ttl
	if result.Problem == nil {
		k.retry = 0
	} else {
		k.retry = min(max(2*k.retry, firstRetry), lastRetry)
		lifetime = min(lifetime, k.retry)
	}
	before, k.last, k.expires = k.last, &result, time.Now().Add(lifetime)
	return before, true
}

func (c *Checker) log(before *fact.Check, now fact.Check) {
	if before != nil && sameOutcome(before.Problem, now.Problem) {
		return
	}
	if p := now.Problem; p != nil {
		c.logger.Warn("A connectivity check is failing", "target", now.Target,
			"reason", p.Reason, "cause", p.Cause, "remedy", p.Remedy)
	} else {
		c.logger.Info("A connectivity check succeeds", "target", now.Target)
	}
}

func sameOutcome(a, b *fact.Problem) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Reason == b.Reason && a.Remedy == b.Remedy
}

// Results returns the last result of each target that has one. It starts no check.
func (c *Checker) Results() []fact.Check {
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

// Wait returns when no check is in flight.
func (c *Checker) Wait() {
	c.running.Wait()
}

// Close cancels the checks in flight, and starts no more. The results stay readable.
func (c *Checker) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.cancel()
}

// Describe implements prometheus.Collector.
func (c *Checker) Describe(ch chan<- *prometheus.Desc) {
	ch <- c.desc
}

// Collect sends the last results, and then refreshes those that have expired.
func (c *Checker) Collect(ch chan<- prometheus.Metric) {
	for _, result := range c.Results() {
		ch <- prometheus.MustNewConstMetric(c.desc, prometheus.GaugeValue,
			fact.BoolToFloat(result.Problem == nil), result.Target)
	}
	c.Refresh()
}
