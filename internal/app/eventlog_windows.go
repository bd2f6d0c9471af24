package app

import (
	"context"
	"io"
	"log/slog"
	"strings"

	"github.com/prometheus/common/promslog"
	"golang.org/x/sys/windows/svc/eventlog"
)

// The event IDs are windows_exporter's.
const (
	infoEvent = 100 + iota
	warningEvent
	errorEvent
)

// eventLog is the Application log.
type eventLog struct{ *eventlog.Log }

func openEventLog() (eventLog, error) {
	// This fails if the source exists or the account may not add it. Events are recorded in either case.
	_ = eventlog.InstallAsEventCreate(Name, eventlog.Info|eventlog.Warning|eventlog.Error)
	log, err := eventlog.Open(Name)
	return eventLog{log}, err
}

func (l eventLog) errorWriter() io.Writer { return eventWriter{l.Error, errorEvent} }

// handler formats records as on stderr, and gives each event the type of its level.
func (l eventLog) handler(config promslog.Config) slog.Handler {
	to := func(w io.Writer, lowest, highest slog.Level) slog.Handler {
		c := config
		c.Writer = w
		return levelRange{promslog.New(&c).Handler(), lowest, highest}
	}
	return slog.NewMultiHandler(
		to(eventWriter{l.Info, infoEvent}, slog.LevelDebug, slog.LevelInfo),
		to(eventWriter{l.Warning, warningEvent}, slog.LevelWarn, slog.LevelWarn),
		to(l.errorWriter(), slog.LevelError, slog.LevelError),
	)
}

// eventWriter makes an event of each write.
type eventWriter struct {
	report func(id uint32, message string) error
	id     uint32
}

func (w eventWriter) Write(line []byte) (int, error) {
	return len(line), w.report(w.id, strings.TrimSpace(string(line)))
}

// levelRange is a handler for the levels from lowest to highest only.
type levelRange struct {
	slog.Handler
	lowest, highest slog.Level
}

func (r levelRange) Enabled(ctx context.Context, level slog.Level) bool {
	return r.lowest <= level && level <= r.highest && r.Handler.Enabled(ctx, level)
}

func (r levelRange) WithAttrs(attrs []slog.Attr) slog.Handler {
	return levelRange{r.Handler.WithAttrs(attrs), r.lowest, r.highest}
}

func (r levelRange) WithGroup(name string) slog.Handler {
	return levelRange{r.Handler.WithGroup(name), r.lowest, r.highest}
}
