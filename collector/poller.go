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

const maxPollBackOff = time.Minute

// poller polls the detected cloud for notices. While no snapshot has a source
// of notices it has no goroutine. None of its methods waits for the log.
type poller struct {
	logger  *slog.Logger
	running sync.WaitGroup
	// current is nil while there is no source.
	current atomic.Pointer[polling]
}

// polling is the polls of one source.
type polling struct {
	source *fact.NoticeSource
	status atomic.Pointer[fact.NoticeStatus]
	cancel context.CancelFunc
	// polled is closed after the first poll.
	polled chan struct{}
	// lastPoll, if it holds a context when the polls are cancelled, has one more sent within it.
	lastPoll chan context.Context

	// Only the goroutine of run uses these.
	tracker noticeTracker
	guard   fetch.Guard
}

// follow starts, keeps or stops polling to match a snapshot's source, which may be nil.
// Calls must not overlap.
func (p *poller) follow(source *fact.NoticeSource) {
	old := p.current.Load()
	if old != nil && source != nil && old.source.Name == source.Name {
		return
	}
	if old != nil {
		old.cancel()
	}
	if source == nil {
		p.current.Store(nil)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	polls := &polling{
		source: source, tracker: newNoticeTracker(source.Kinds, p.logger),
		cancel: cancel, polled: make(chan struct{}), lastPoll: make(chan context.Context, 1),
	}
	polls.status.Store(polls.tracker.status)
	p.current.Store(polls)
	p.running.Go(func() { polls.run(ctx) })
}

func (p *polling) run(ctx context.Context) {
	closePolled := sync.OnceFunc(func() { close(p.polled) })
	interval := p.source.Interval
	for failures := 0; ctx.Err() == nil; {
		if failures++; p.poll(ctx) {
			failures = 0
		}
		closePolled()
		select {
		case <-ctx.Done():
		case <-time.After(max(interval, fact.BackOff(interval, maxPollBackOff, failures))):
		}
	}
	closePolled()
	select {
	case last := <-p.lastPoll:
		p.poll(last)
	default:
	}
}

// poll reports whether any path answered. One that keeps failing must not slow down the others.
func (p *polling) poll(ctx context.Context) (answered bool) {
	found, err := fetch.Guarded(ctx, &p.guard, func() (fact.Poll, error) { return p.source.Poll(ctx) })
	if err != nil && ctx.Err() != nil && found.Notices == nil { // it was cut off, which says nothing about the cloud
		return false
	}
	added := p.tracker.update(found, fact.ProblemOf(err))
	p.status.Store(p.tracker.status)
	p.tracker.log(added)
	return err == nil || found.Answered != nil
}

// status returns what the polls have found, or nil if there is no source.
func (p *poller) status() *fact.NoticeStatus {
	if polls := p.current.Load(); polls != nil {
		return polls.status.Load()
	}
	return nil
}

// stopAfterFirstPoll waits for that poll, or until ctx ends.
func (p *poller) stopAfterFirstPoll(ctx context.Context) {
	if polls := p.current.Load(); polls != nil {
		select {
		case <-polls.polled:
		case <-ctx.Done():
		}
		polls.cancel()
	}
}

// stopWithLastPoll has one more poll sent within ctx. A shutdown is often the
// result of a notice that came since the last poll, and the log should have it.
func (p *poller) stopWithLastPoll(ctx context.Context) {
	if polls := p.current.Load(); polls != nil {
		polls.lastPoll <- ctx
		polls.cancel()
	}
}
