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
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cache"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/journal"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metrics"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Option configures a Collector.
type Option func(*options)

type options struct {
	ttl, timeout time.Duration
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

// WithLogger sets where changes of state are logged. The default is nowhere.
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
	cache   *cache.Cache
	metrics *metrics.Metrics
}

// New returns a Collector and begins its first detection. Close it when it is
// no longer needed.
func New(detector provider.Detector, opts ...Option) *Collector {
	o := options{ttl: cache.DefaultTTL}
	for _, opt := range opts {
		opt(&o)
	}
	r := resolver.ForDetector(detector, cmp.Or(max(o.timeout, 0), resolver.DefaultTimeout))
	log := journal.New(cmp.Or(o.logger, slog.New(slog.DiscardHandler)))
	c := &Collector{metrics: metrics.New(o.prefixLabels)}
	c.cache = cache.New(cache.Options{TTL: o.ttl, Detect: r.Detect, Observe: func(s *fact.Snapshot) {
		c.metrics.Observe(s)
		log.Observe(s)
	}})
	c.cache.Touch()
	return c
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(ch chan<- *prometheus.Desc) {
	c.metrics.Describe(ch)
}

// Collect sends the last result at once, and starts a refresh if that has
// expired. Only until the first detection has ended does it wait for one.
func (c *Collector) Collect(ch chan<- prometheus.Metric) {
	c.cache.Wait(context.Background())
	c.metrics.Collect(ch)
	c.cache.Touch()
}

// Close ends any detection in flight and starts no more.
func (c *Collector) Close() {
	c.cache.Close()
}
