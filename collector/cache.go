package collector

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const (
	minTTL       = time.Second
	firstBackOff = time.Second
)

// cache holds the last snapshot and runs one refresh at a time. It has no
// timer: an exporter that nobody scrapes sends no request.
//
// Lock order: publishing, then mu, then the companion's or the metrics' lock.
// Scrapes take mu, so nothing is logged while it is held.
type cache struct {
	ttl time.Duration
	// detect is given the last result, or nil.
	detect func(ctx context.Context, last *fact.Snapshot) *fact.Snapshot
	// observe sees each snapshot before any reader does, and published sees it afterwards.
	observe, published func(*fact.Snapshot)
	// companion may be nil.
	companion fact.Companion

	// first is closed when there is a result, or never will be.
	first      chan struct{}
	closeFirst func()
	running    sync.WaitGroup
	publishing sync.Mutex

	mu     sync.Mutex
	closed bool
	// cancel ends the refresh in flight. It is nil if there is none.
	cancel   context.CancelFunc
	last     *fact.Snapshot
	at       time.Time
	lifetime time.Duration
	// failures counts how many times in a row each source has failed.
	failures [fact.NumSources]int
}

// newCache returns an empty cache. RefreshIfExpired begins the first detection.
func newCache(ttl time.Duration, detect func(context.Context, *fact.Snapshot) *fact.Snapshot, observe, published func(*fact.Snapshot)) *cache {
	c := &cache{ttl: max(ttl, minTTL), detect: detect, observe: observe, published: published, first: make(chan struct{})}
	c.closeFirst = sync.OnceFunc(func() { close(c.first) })
	return c
}

// Wait implements fact.Cache.
func (c *cache) Wait(ctx context.Context) {
	select {
	case <-c.first:
	case <-ctx.Done():
	}
}

// Last implements fact.Cache.
func (c *cache) Last() *fact.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

// RefreshIfExpired implements fact.Cache.
func (c *cache) RefreshIfExpired() {
	c.mu.Lock()
	defer c.mu.Unlock()
	lifetime := c.lifetime
	if c.companion != nil {
		lifetime = min(lifetime, backOff(c.companion.Failures()))
	}
	if c.cancel == nil && time.Since(c.at) >= lifetime {
		c.start()
	}
}

// Restart implements fact.Cache. The cancelled refresh publishes nothing.
func (c *cache) Restart() {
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
	if c.closed = true; c.cancel != nil {
		c.cancel()
	}
	c.mu.Unlock()
	c.closeFirst()
	c.running.Wait()
}

func (c *cache) start() {
	if c.closed {
		return
	}
	if c.companion != nil {
		c.companion.Start()
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	last := c.last
	c.running.Go(func() {
		defer cancel()
		s := c.detect(ctx, last)
		c.publishing.Lock()
		defer c.publishing.Unlock()
		if c.publish(ctx, s) {
			c.published(s)
			c.closeFirst()
		}
	})
}

// publish makes s the current result, unless its refresh has been cancelled.
func (c *cache) publish(ctx context.Context, s *fact.Snapshot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return false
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
			lifetime = min(lifetime, backOff(failures[a.Source]))
		}
	}
	c.last, c.at, c.lifetime, c.failures, c.cancel = s, time.Now(), lifetime, failures, nil
	return true
}

// backOff returns how long a result may live after this many failures in a row.
func backOff(failures int) time.Duration {
	if failures < 1 || failures > 32 {
		return math.MaxInt64
	}
	return firstBackOff << (failures - 1)
}
