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

// maxInFlight limits the checks in flight, each of which holds a TLS connection.
const maxInFlight = 32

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
	failures int
	log      fact.FailureLog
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
			c.checks = append(c.checks, &check{Target: target, log: fact.FailureLog{NotYetTried: true}})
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
			if c.store(ctx, k, result) {
				k.log.Update(c.logger.With("target", k.Label), "A connectivity check", result.Problem)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			k.inFlight = false // only now, so that a blocked log holds one goroutine for each target
		})
	}
}

// store keeps a result unless its check was cancelled.
func (c *Checker) store(ctx context.Context, k *check, result fact.Check) (stored bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return false
	}
	lifetime := c.ttl
	if k.failures++; result.Problem == nil {
		k.failures = 0
	} else {
		lifetime = fact.BackOff(time.Second, min(time.Minute, lifetime), k.failures)
	}
	k.last, k.expires = &result, time.Now().Add(lifetime)
	return true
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
