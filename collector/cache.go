package collector

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const minTTL = time.Second

// cache holds the last snapshot and runs one refresh at a time. It has no
// timer: an exporter that nobody scrapes sends no request.
type cache struct {
	ttl time.Duration
	// detect is given the last result, or nil.
	detect func(ctx context.Context, last *fact.Snapshot) *fact.Snapshot
	// observe sees each snapshot before any reader does. It runs under mu, so it must not block.
	observe func(*fact.Snapshot)

	// ready ends when there is something to serve, and detected when a detection has
	// ended. Both also end when the cache is closed.
	ready, detected       context.Context
	setReady, setDetected context.CancelFunc
	running               sync.WaitGroup

	// Scrapes take mu, so nothing is logged while it is held.
	mu     sync.Mutex
	closed bool
	// cancel ends the refresh in flight. It is nil if there is none.
	cancel  context.CancelFunc
	last    *fact.Snapshot
	expires time.Time
	// failures counts each source's in a row.
	failures [fact.NumSources]int
}

// newCache returns an empty cache. refreshIfExpired begins the first detection.
func newCache(
	ttl time.Duration, detect func(context.Context, *fact.Snapshot) *fact.Snapshot, observe func(*fact.Snapshot),
) *cache {
	c := &cache{ttl: max(ttl, minTTL), detect: detect, observe: observe}
	c.detected, c.setDetected = context.WithCancel(context.Background())
	c.ready, c.setReady = context.WithCancel(c.detected)
	return c
}

// current returns the last result, or nil.
func (c *cache) current() *fact.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

func (c *cache) refreshIfExpired() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel == nil && !time.Now().Before(c.expires) {
		c.start()
	}
}

// restart cancels any refresh in flight, which then publishes nothing, and starts another.
func (c *cache) restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
	clear(c.failures[:])
	c.start()
}

// close ends any refresh and waits for it. The last result stays readable.
func (c *cache) close() {
	c.mu.Lock()
	c.closed = true
	if c.cancel != nil {
		c.cancel()
	}
	c.mu.Unlock()
	c.setDetected()
	c.running.Wait()
}

func (c *cache) start() {
	if c.closed {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	last := c.last
	c.running.Go(func() {
		defer cancel()
		c.publish(ctx, c.detect(ctx, last))
	})
}

// publishSaved serves a result from before a restart, unless there is one already.
func (c *cache) publishSaved(s *fact.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s != nil && c.last == nil && !c.closed {
		c.observe(s)
		c.last = s
		c.setReady()
	}
}

// publish makes s the current result, unless its refresh has been cancelled.
func (c *cache) publish(ctx context.Context, s *fact.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	c.observe(s)
	// The jitter keeps nodes that started together from refreshing together.
	lifetime := c.ttl - rand.N(c.ttl/10)
	// Back-off is per source: one that always fails, as behind hop limit 1, must
	// not slow the recovery of another.
	var failures [fact.NumSources]int
	for _, a := range s.Attempts {
		switch {
		case !a.RetryAt.IsZero(): // nothing would be asked any sooner
			lifetime = min(lifetime, max(time.Until(a.RetryAt), minTTL))
		case a.Outcome == fact.Failed:
			failures[a.Source] = c.failures[a.Source] + 1
			lifetime = fact.BackOff(time.Second, lifetime, failures[a.Source])
		}
	}
	c.last, c.expires, c.failures, c.cancel = s, time.Now().Add(lifetime), failures, nil
	c.setDetected()
}
