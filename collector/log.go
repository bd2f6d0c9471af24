package collector

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// changeLog logs how each snapshot differs from the one before, so a state that
// lasts is logged once.
type changeLog struct {
	logger  *slog.Logger
	running sync.WaitGroup

	mu sync.Mutex
	// next is the newest snapshot that has not been logged, and busy is set while a goroutine will take it.
	next *fact.Snapshot
	busy bool

	// Only that goroutine uses these.
	labels   labels
	failing  [fact.NumSources]fact.FailureLog
	warnings []string
	failed   bool
	unnamed  bool
}

type labels struct {
	provider, cloud, node string
	values                fact.Values
}

// logInBackground returns at once. While the log is blocked, only the newest snapshot waits for it.
func (l *changeLog) logInBackground(s *fact.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.next = s
	if l.busy {
		return
	}
	l.busy = true
	l.running.Go(func() {
		for s := l.take(); s != nil; s = l.take() {
			l.log(s)
		}
	})
}

func (l *changeLog) take() *fact.Snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.next
	l.next, l.busy = nil, s != nil
	return s
}

func (l *changeLog) log(s *fact.Snapshot) {
	for _, warning := range s.Warnings {
		if !slices.Contains(l.warnings, warning) {
			l.logger.Warn("A setting or file cannot be used in full", "cause", warning)
		}
	}
	l.warnings = s.Warnings
	l.logAttempts(s)
	if now := (labels{s.Provider.Name, s.Cloud.Name, s.Node, s.Values()}); now != l.labels {
		l.labels = now
		attrs := []slog.Attr{
			slog.String("provider", now.provider), slog.String("cloud", now.cloud), slog.String("node", now.node),
		}
		for f := range fact.NumFields {
			if now.values[f] != "" {
				attrs = append(attrs, slog.String(f.String(), now.values[f]))
			}
		}
		l.logger.LogAttrs(context.Background(), slog.LevelInfo, "Detected", attrs...)
	}
	failed := !s.Success()
	switch {
	case failed && !l.failed:
		l.logger.Warn("Detection is failing: a label is stale, or the region or the provider is unknown")
	case !failed && l.failed:
		l.logger.Info("Detection succeeds again")
	}
	l.failed = failed

	unnamed := s.Managed && s.Fields[fact.Cluster].Value == ""
	if unnamed && !l.unnamed {
		l.logger.Warn("The cluster's name is not known", "provider", s.Provider.Name,
			"remedy", s.Fields[fact.Cluster].Remedy)
	}
	l.unnamed = unnamed
}

func (l *changeLog) logAttempts(s *fact.Snapshot) {
	// A source can have several attempts. Its first failure stands for it.
	var logged [fact.NumSources]bool
	for _, a := range s.Attempts {
		logger := l.logger.With("source", a.Source, "target", a.Target)
		logger.Debug("Attempt", "outcome", a.Outcome, "cause", a.Problem.Cause, "took", a.Took)
		answered := (a.Outcome == fact.OK || a.Outcome == fact.NoValue) && !s.Failed(a.Source)
		if !logged[a.Source] && (answered || a.Outcome == fact.Failed) {
			logged[a.Source] = true
			l.failing[a.Source].Update(logger, "A source", &a.Problem)
		}
	}
}
