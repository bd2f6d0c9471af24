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
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/logqueue"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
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
	reader   custom.Reader
	options  options
	cache    *cache
	metrics  *metrics
	poller   *poller
	notices  noticeMetrics
}

// New returns a Collector and begins its first detection. Close it when it is
// no longer needed.
func New(detector provider.Detector, opts ...Option) *Collector {
	o := options{ttl: fact.DefaultTTL, maxWait: math.MaxInt64}
	for _, opt := range opts {
		opt(&o)
	}
	o.timeout = cmp.Or(max(o.timeout, 0), fact.DefaultTimeout)
	o.logger = logqueue.Wrap(cmp.Or(o.logger, slog.New(slog.DiscardHandler)))

	c := &Collector{detector: detector, options: o, metrics: newMetrics(o.prefixLabels), poller: &poller{logger: o.logger}, notices: newNoticeMetrics()}
	c.reader.Grace = 500 * time.Millisecond // longer than that of the guards inside a built-in detector
	changes := &changeLog{logger: o.logger}
	c.cache = newCache(o.ttl, c.detect, c.metrics.observe, func(s *fact.Snapshot) {
		changes.log(s)
		c.poller.follow(s.Notices)
	})
	if user, ok := detector.(fact.CacheUser); ok {
		c.cache.companion = user.Attach(struct {
			*cache
			*poller
		}{c.cache, c.poller})
	}
	c.cache.RefreshIfExpired()
	return c
}

func (c *Collector) detect(ctx context.Context, last *fact.Snapshot) *fact.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, c.options.timeout)
	defer cancel()
	s, _ := c.reader.Read(ctx, c.detector, last) // the snapshot has the failure
	if s.Node == "" && len(s.Attempts) == 1 && s.Attempts[0].Source == fact.Custom {
		// The public interfaces have no method for the node's name.
		host := fetch.SystemHost()
		if name, err := host.NodeName(""); err == nil {
			if s.Node = name; host.Getenv("KUBERNETES_SERVICE_HOST") == "" {
				s.Node = cmp.Or(name, host.MachineName())
			}
		}
	}
	return s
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
		c.cache.Wait(ctx)
		cancel()
	}
	c.metrics.Collect(ch)
	c.notices.collect(ch, c.poller.Notices())
	c.cache.RefreshIfExpired()
}

// Close ends any detection in flight and starts no more. With notices turned on
// it polls once more, for up to 1.5 seconds, so that the log has a last notice.
func (c *Collector) Close() {
	c.cache.close()
	c.poller.close()
}
