// Package logqueue keeps a log that blocks, such as a full pipe, from blocking
// the program. Records are written in order. While the log is blocked they are
// queued, and past a limit they are dropped and counted.
package logqueue

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// maxWait is how long a caller waits for its record. After that the log
	// counts as blocked, and no caller waits until the queue is empty.
	maxWait   = 100 * time.Millisecond
	maxQueued = 256
)

// Wrap returns a logger that writes to logger without blocking.
func Wrap(logger *slog.Logger) *slog.Logger {
	if _, wrapped := logger.Handler().(handler); wrapped {
		return logger
	}
	return slog.New(handler{logger.Handler(), &queue{}})
}

// Flush waits until the records of a logger from Wrap are written, or ctx ends.
func Flush(ctx context.Context, logger *slog.Logger) {
	q := logger.Handler().(handler).queue
	q.mu.Lock()
	emptied := q.emptied
	q.mu.Unlock()
	if emptied != nil {
		select {
		case <-emptied:
		case <-ctx.Done():
		}
	}
}

type handler struct {
	slog.Handler
	queue *queue
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.queue}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.queue}
}

func (h handler) Handle(_ context.Context, record slog.Record) error {
	e := entry{h.Handler, record.Clone(), make(chan struct{})}
	if !h.queue.add(e) {
		return nil
	}
	select {
	case <-e.written:
	case <-time.After(maxWait):
		h.queue.mu.Lock()
		h.queue.blocked = h.queue.emptied != nil
		h.queue.mu.Unlock()
	}
	return nil
}

type entry struct {
	handler slog.Handler
	record  slog.Record
	written chan struct{}
}

type queue struct {
	mu      sync.Mutex
	entries []entry
	dropped int
	blocked bool
	// emptied is closed when the writing goroutine ends. It is nil if none runs.
	emptied chan struct{}
}

// add queues an entry, and reports whether the caller should wait for it.
func (q *queue) add(e entry) (wait bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) >= maxQueued {
		q.dropped++
		return false
	}
	q.entries = append(q.entries, e)
	if q.emptied == nil {
		q.emptied = make(chan struct{})
		go func() {
			for e, ok := q.next(e.handler); ok; e, ok = q.next(e.handler) {
				_ = e.handler.Handle(context.Background(), e.record) // a failed log has nowhere to report to
				close(e.written)
			}
		}()
	}
	return !q.blocked
}

// next returns the entry to write. A count of dropped records goes to handler.
func (q *queue) next(handler slog.Handler) (e entry, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.entries) > 0:
		e, q.entries = q.entries[0], q.entries[1:]
	case q.dropped > 0:
		e = entry{handler, slog.NewRecord(time.Now(), slog.LevelWarn, "Log records were dropped while the log was blocked", 0), make(chan struct{})}
		e.record.Add("count", q.dropped)
		q.dropped = 0
	default:
		close(q.emptied)
		q.entries, q.emptied, q.blocked = nil, nil, false
		return e, false
	}
	return e, true
}
