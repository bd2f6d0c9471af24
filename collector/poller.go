package collector

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const (
	maxPollBackOff = time.Minute
	// lastPollTimeout fits in the five seconds that a shutdown may take.
	lastPollTimeout = 1500 * time.Millisecond
)

// poller polls the detected cloud for notices. While no snapshot has a source
// of notices it has no goroutine.
type poller struct {
	logger *slog.Logger
	// status is nil while there is no source. Scrapes read only this.
	status atomic.Pointer[fact.NoticeStatus]

	mu      sync.Mutex
	current *polling
	closed  bool
}

// polling is the polls of one source.
type polling struct {
	source  *fact.NoticeSource
	tracker noticeTracker
	guard   fetch.Guard
	cancel  context.CancelFunc
	// first is closed after the first poll, and done when the goroutine ends.
	first, done chan struct{}
}

// follow starts, keeps or stops polling to match a snapshot's source, which may be nil.
func (p *poller) follow(source *fact.NoticeSource) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.current != nil && source != nil && p.current.source.Name == source.Name {
		return
	}
	p.stop()
	if p.status.Store(nil); source == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	polls := &polling{source: source, tracker: newNoticeTracker(source.Kinds, p.logger), cancel: cancel, first: make(chan struct{}), done: make(chan struct{})}
	p.current = polls
	p.status.Store(polls.tracker.status)
	go p.run(ctx, polls)
}

func (p *poller) run(ctx context.Context, polls *polling) {
	defer close(polls.done)
	closeFirst := sync.OnceFunc(func() { close(polls.first) })
	defer closeFirst()
	interval := polls.source.Interval
	for backOff := interval; ; {
		wait := interval
		if p.poll(ctx, polls) {
			backOff = interval
		} else {
			wait, backOff = backOff, max(min(2*backOff, maxPollBackOff), interval)
		}
		closeFirst()
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (p *poller) poll(ctx context.Context, polls *polling) (succeeded bool) {
	notices, err := fetch.Guarded(ctx, &polls.guard, func() ([]fact.Notice, error) { return polls.source.Poll(ctx) })
	if err != nil && ctx.Err() != nil && notices == nil { // it was cut off, which says nothing about the cloud
		return false
	}
	p.status.Store(polls.tracker.update(notices, fact.ProblemOf(err)))
	return err == nil
}

// stop ends the polls, and returns them. The caller holds mu.
func (p *poller) stop() *polling {
	polls := p.current
	if p.current = nil; polls != nil {
		polls.cancel()
		<-polls.done
	}
	return polls
}

// close polls once more. A shutdown is often the result of a notice that came
// since the last poll, and the log should have it.
func (p *poller) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if polls := p.stop(); polls != nil {
		ctx, cancel := context.WithTimeout(context.Background(), lastPollTimeout)
		defer cancel()
		p.poll(ctx, polls)
	}
}

// Notices implements fact.Cache.
func (p *poller) Notices() *fact.NoticeStatus {
	return p.status.Load()
}

// FinishPolling implements fact.Cache.
func (p *poller) FinishPolling(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.current != nil {
		select {
		case <-p.current.first:
		case <-ctx.Done():
		}
	}
	p.stop()
}
