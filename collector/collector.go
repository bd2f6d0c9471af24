// Package collector provides the cloud_provider metrics as a
// prometheus.Collector, for a program that has a registry of its own.
//
// It imports no cloud SDK. For the built-in providers, give it the detector
// from package auto.
package collector

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

const (
	// savedAfter is how long the first detection may take before a saved result is served.
	savedAfter = time.Second
	// lastPollTimeout and logTimeout fit in the five seconds that a shutdown may take.
	lastPollTimeout = 1500 * time.Millisecond
	logTimeout      = 500 * time.Millisecond
)

// Option configures a Collector.
type Option func(*options)

type options struct {
	ttl, timeout time.Duration
	maxWait      time.Duration
	logger       *slog.Logger
	prefixLabels bool
}

// WithTTL sets how long a result is served before a scrape refreshes it. The
// default is five minutes, and less than a second means a second.
func WithTTL(ttl time.Duration) Option {
	return func(o *options) { o.ttl = ttl }
}

// WithTimeout limits one detection. The default, also for zero, is ten seconds.
func WithTimeout(timeout time.Duration) Option {
	return func(o *options) { o.timeout = timeout }
}

// WithMaxWait limits how long a scrape waits for the first detection. A scrape
// that stops waiting has no cloud_provider_info series; zero never waits.
//
// By default a scrape waits until the detection ends, which can take the whole
// timeout of ten seconds. That is also Prometheus's default scrape timeout, so
// set this in a program whose other metrics must not be held up.
func WithMaxWait(wait time.Duration) Option {
	return func(o *options) { o.maxWait = wait }
}

// WithLogger sets where changes of state are logged. The default is nowhere. A
// logger that blocks does not block scrapes.
func WithLogger(logger *slog.Logger) Option {
	return func(o *options) { o.logger = logger }
}

// WithPrefixedLabels renames the labels cluster, region and zone of
// cloud_provider_info to cloud_cluster, cloud_region and cloud_zone.
func WithPrefixedLabels() Option {
	return func(o *options) { o.prefixLabels = true }
}

// Collector asks a detector where the node runs, at most once for each TTL. It
// keeps the last values while the detector fails, hangs or panics.
type Collector struct {
	detector provider.Detector
	guard    fetch.Guard
	options  options
	cache    *cache
	metrics  *metrics
	poller   *poller
	notices  noticeMetrics
	changes  *changeLog
	// savedTimer is nil unless the detector may have a saved result.
	savedTimer *time.Timer
	stopping   sync.Once
}

// New returns a Collector and begins its first detection. Close it when it is
// no longer needed.
func New(detector provider.Detector, opts ...Option) *Collector {
	o := options{ttl: fact.DefaultTTL, maxWait: math.MaxInt64}
	for _, opt := range opts {
		opt(&o)
	}
	o.timeout = cmp.Or(max(o.timeout, 0), fact.DefaultTimeout)
	o.logger = cmp.Or(o.logger, slog.New(slog.DiscardHandler))

	c := &Collector{
		detector: detector, options: o, metrics: newMetrics(o.prefixLabels), notices: newNoticeMetrics(),
		poller: &poller{logger: o.logger}, changes: &changeLog{logger: o.logger},
	}
	c.guard.Grace = 2 * time.Second // longer than a built-in detector takes to end after its deadline
	c.cache = newCache(o.ttl, c.detect, c.observe)
	c.cache.refreshIfExpired()
	if saved, ok := detector.(provider.SavedDetector); ok {
		c.savedTimer = time.AfterFunc(savedAfter, func() {
			if c.cache.current() == nil {
				c.cache.publishSaved(fact.SnapshotOf(saved.Saved()))
			}
		})
	}
	return c
}

func (c *Collector) observe(s *fact.Snapshot) {
	c.metrics.observe(s)
	c.poller.follow(s.Notices)
	if !s.Restored {
		c.changes.logInBackground(s)
	}
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(ch chan<- *prometheus.Desc) {
	c.metrics.Describe(ch)
	c.notices.describe(ch)
}

// Collect sends the last result at once, and starts a refresh if that has
// expired. It waits only while there is no result yet: see WithMaxWait.
func (c *Collector) Collect(ch chan<- prometheus.Metric) {
	if c.options.maxWait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), c.options.maxWait)
		c.Wait(ctx)
		cancel()
	}
	c.metrics.Collect(ch)
	c.notices.collect(ch, c.poller.status())
	c.Refresh()
}

// Wait returns when there is a result, the Collector is closed, or ctx ends.
func (c *Collector) Wait(ctx context.Context) {
	select {
	case <-c.cache.ready.Done():
	case <-ctx.Done():
	}
}

// Last returns the result that a scrape would get, which is zero while there is
// none. It starts no refresh.
func (c *Collector) Last() provider.Result {
	s := c.cache.current()
	if status := c.poller.status(); s != nil && status != nil {
		s = new(*s)
		s.NoticeStatus = status
	}
	return fact.ResultOf(s)
}

// Refresh starts a detection if the result has expired, as a scrape does. It returns at once.
func (c *Collector) Refresh() {
	c.cache.refreshIfExpired()
}

// Restart cancels any detection in flight and starts another, as is needed after
// a change of the settings. It returns at once.
func (c *Collector) Restart() {
	c.cache.restart()
}

// Finish is Close for a program that collects once. It waits for the first
// detection and, until ctx ends, for the first poll for notices.
func (c *Collector) Finish(ctx context.Context) {
	<-c.cache.detected.Done()
	c.stop(func() { c.poller.stopAfterFirstPoll(ctx) }, logTimeout)
}

// Close ends any detection in flight and starts no more. With notices turned on
// it polls once more, for up to 1.5 seconds, so that the log has a last notice.
func (c *Collector) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastPollTimeout)
	defer cancel()
	c.stop(func() { c.poller.stopWithLastPoll(ctx) }, lastPollTimeout+logTimeout)
}

// stop waits for the polls and the log for a limited time, since the log may be blocked.
func (c *Collector) stop(stopPolls func(), limit time.Duration) {
	c.stopping.Do(func() {
		if c.savedTimer != nil {
			c.savedTimer.Stop()
		}
		c.cache.close()
		stopPolls()
		ctx, done := context.WithTimeout(context.Background(), limit)
		go func() {
			defer done()
			c.poller.running.Wait()
			c.changes.running.Wait()
		}()
		<-ctx.Done()
	})
}
