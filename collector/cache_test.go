package collector

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// source is a detection that takes a second, and notes when each one began.
type source struct {
	mu      sync.Mutex
	began   []time.Time
	failing []fact.Source
	seen    int
}

func (s *source) detect(ctx context.Context, _ *fact.Snapshot) *fact.Snapshot {
	s.mu.Lock()
	s.began = append(s.began, time.Now())
	snapshot := &fact.Snapshot{Node: strconv.Itoa(len(s.began))}
	for _, failing := range s.failing {
		snapshot.Attempts = append(snapshot.Attempts, fact.Attempt{Source: failing, Outcome: fact.Failed})
	}
	s.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return snapshot
}

func (s *source) fail(sources ...fact.Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing, s.began = sources, nil
}

// lives returns how long each result lived, in whole seconds.
func (s *source) lives() (seconds []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 1; i < len(s.began); i++ {
		seconds = append(seconds, int(s.began[i].Sub(s.began[i-1]).Seconds())-1)
	}
	return seconds
}

func run(t *testing.T, ttl time.Duration, test func(*testing.T, *source, *cache)) {
	synctest.Test(t, func(t *testing.T) {
		s := &source{}
		c := newCache(ttl, s.detect, func(*fact.Snapshot) { s.seen++ })
		defer c.close()
		test(t, s, c)
	})
}

func scrapeFor(c *cache, d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		c.refreshIfExpired()
	}
}

func TestLifeIsTheTTLLessJitter(t *testing.T) {
	run(t, 100*time.Second, func(t *testing.T, s *source, c *cache) {
		scrapeFor(c, time.Hour)
		if lives := s.lives(); slices.Min(lives) < 90 || slices.Max(lives) > 100 || slices.Min(lives) == slices.Max(lives) {
			t.Errorf("the results lived for %v seconds", lives)
		}
	})
}

func TestShortTTLMeansASecond(t *testing.T) {
	run(t, 0, func(t *testing.T, s *source, c *cache) {
		if scrapeFor(c, time.Minute); len(s.lives()) < 27 || len(s.lives()) > 32 { // each takes a second, and lives for one
			t.Errorf("%d refreshes in a minute", len(s.lives()))
		}
	})
}

func TestOnlyAScrapeRefreshesAndNoneWaits(t *testing.T) {
	run(t, time.Minute, func(t *testing.T, s *source, c *cache) {
		c.refreshIfExpired()
		<-c.ready.Done()
		time.Sleep(time.Hour)
		before := time.Now()
		for range 50 {
			<-c.ready.Done()
			c.refreshIfExpired()
		}
		if synctest.Wait(); c.current().Node != "1" || time.Since(before) != 0 || len(s.lives()) != 1 {
			t.Errorf("result %s after %s and %d refreshes", c.current().Node, time.Since(before), len(s.lives()))
		}
	})
}

func TestBackOffDoublesForEachSource(t *testing.T) {
	run(t, time.Minute, func(t *testing.T, s *source, c *cache) {
		s.fail(fact.Metadata)
		scrapeFor(c, time.Hour)
		if lives := s.lives(); !slices.Equal(lives[:6], []int{1, 2, 4, 8, 16, 32}) || slices.Min(lives[6:]) < 54 {
			t.Errorf("the results lived for %v seconds", lives)
		}
		s.fail(fact.Metadata, fact.Node)
		scrapeFor(c, 2*time.Minute)
		if lives := s.lives(); !slices.Equal(lives[:3], []int{1, 2, 4}) {
			t.Errorf("with a second source failing, they lived for %v seconds", lives)
		}
	})
}

func TestRestartDropsTheRefreshInFlight(t *testing.T) {
	run(t, time.Minute, func(t *testing.T, s *source, c *cache) {
		c.refreshIfExpired()
		time.Sleep(500 * time.Millisecond)
		c.restart()
		if <-c.ready.Done(); c.current().Node != "2" || s.seen != 1 {
			t.Errorf("result %s, of %d observed", c.current().Node, s.seen)
		}
	})
}
