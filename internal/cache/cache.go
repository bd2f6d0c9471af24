// Package cache holds the last snapshot and decides when to take another. It
// has no timer: an exporter that nobody scrapes calls nobody.
package cache

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// DefaultTTL is how long a result lives unless the user says otherwise.
const DefaultTTL = 5 * time.Minute

const (
	minTTL       = time.Second
	firstBackOff = time.Second
)

// Companion is work that is done with each refresh, and never delays it.
type Companion interface {
	// Start begins the work and returns at once.
	Start()
	// Streak is how many times running the work has failed.
	Streak() int
}

// Options configures a Cache.
type Options struct {
	TTL time.Duration
	// Detect fails only if its context has ended.
	Detect func(context.Context) (*fact.Snapshot, error)
	// Observe sees each snapshot, one at a time, before any reader does.
	Observe func(*fact.Snapshot)
	// Companion may be nil.
	Companion Companion
}

// Cache runs one refresh at a time, and answers at once from the last result.
type Cache struct {
	options Options
	// first is closed when there is a result, or never will be.
	first      chan struct{}
	closeFirst func()
	running    sync.WaitGroup

	mu     sync.Mutex
	closed bool
	// cancel ends the refresh in flight. It is nil if there is none.
	cancel  context.CancelFunc
	last    *fact.Snapshot
	at      time.Time
	life    time.Duration
	streaks map[fact.Source]int
}

// New returns an empty cache. Touch or Restart begins the first detection.
func New(options Options) *Cache {
	options.TTL = max(options.TTL, minTTL)
	c := &Cache{options: options, first: make(chan struct{})}
	c.closeFirst = sync.OnceFunc(func() { close(c.first) })
	return c
}

// Wait returns when there is a result, the cache is closed, or ctx ends.
func (c *Cache) Wait(ctx context.Context) {
	select {
	case <-c.first:
	case <-ctx.Done():
	}
}

// Peek returns the last result, or nil, and starts nothing.
func (c *Cache) Peek() *fact.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

// Touch starts a refresh if the result has expired and none is running.
func (c *Cache) Touch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	life := c.life
	if c.options.Companion != nil {
		life = min(life, backOff(c.options.Companion.Streak()))
	}
	if c.cancel == nil && time.Since(c.at) >= life {
		c.start()
	}
}

// Restart abandons any refresh in flight, calls change, and starts another. No
// result that was begun before change is ever published after it.
func (c *Cache) Restart(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
	change()
	c.streaks = nil
	c.start()
}

// Close ends any refresh and waits for it. The last result stays readable.
func (c *Cache) Close() {
	c.mu.Lock()
	if c.closed = true; c.cancel != nil {
		c.cancel()
	}
	c.mu.Unlock()
	c.closeFirst()
	c.running.Wait()
}

func (c *Cache) start() {
	if c.closed {
		return
	}
	if c.options.Companion != nil {
		c.options.Companion.Start()
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	c.running.Go(func() {
		defer cancel()
		snapshot, err := c.options.Detect(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		if err == nil && ctx.Err() == nil {
			c.publish(snapshot)
		}
	})
}

func (c *Cache) publish(s *fact.Snapshot) {
	c.options.Observe(s)
	// The jitter keeps nodes that started together from staying in step.
	life := c.options.TTL - rand.N(c.options.TTL/10)
	// A streak is per source: one that fails for good, as behind hop limit 1,
	// must not slow the recovery of another.
	streaks := map[fact.Source]int{}
	for _, a := range s.Attempts {
		switch {
		case !a.RetryAt.IsZero(): // nothing would be asked any sooner
			life = min(life, max(time.Until(a.RetryAt), minTTL))
		case a.Outcome == fact.Failed:
			streaks[a.Source] = c.streaks[a.Source] + 1
			life = min(life, backOff(streaks[a.Source]))
		}
	}
	c.last, c.at, c.life, c.streaks, c.cancel = s, time.Now(), life, streaks, nil
	c.closeFirst()
}

// backOff returns how long a result may live after this many failures running.
func backOff(streak int) time.Duration {
	if streak < 1 || streak > 32 {
		return math.MaxInt64
	}
	return firstBackOff << (streak - 1)
}
