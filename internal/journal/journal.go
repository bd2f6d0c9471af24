// Package journal logs how each snapshot differs from the one before. A state
// that lasts is logged once, however many detections find it.
package journal

import (
	"context"
	"log/slog"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Journal remembers what it has logged. It is not safe for concurrent use.
type Journal struct {
	logger  *slog.Logger
	place   place
	failing map[fact.Source]fact.Reason
	failed  bool
	unnamed bool
}

type place struct {
	provider, cloud, node string
	values                fact.Values
}

// New returns a Journal that has seen nothing.
func New(logger *slog.Logger) *Journal {
	return &Journal{logger: logger, failing: map[fact.Source]fact.Reason{}}
}

// Observe logs what is new in s.
func (j *Journal) Observe(s *fact.Snapshot) {
	j.sources(s)
	if now := (place{s.Provider.Name, s.Cloud.Name, s.Node, s.Values()}); now != j.place {
		j.place = now
		attrs := []slog.Attr{slog.String("provider", now.provider), slog.String("cloud", now.cloud), slog.String("node", now.node)}
		for f := range fact.NumFields {
			if now.values[f] != "" {
				attrs = append(attrs, slog.String(f.String(), now.values[f]))
			}
		}
		j.logger.LogAttrs(context.Background(), slog.LevelInfo, "Detected", attrs...)
	}
	switch {
	case !s.Success && !j.failed:
		j.logger.Warn("Detection is failing: a label rests on a kept value, or the region is unknown")
	case s.Success && j.failed:
		j.logger.Info("Detection succeeds again")
	}
	j.failed = !s.Success

	unnamed := s.Managed && s.Fields[fact.Cluster].Value == ""
	if unnamed && !j.unnamed {
		j.logger.Warn("The cluster's name is not known", "provider", s.Provider.Name, "remedy", s.Fields[fact.Cluster].Remedy)
	}
	j.unnamed = unnamed
}

func (j *Journal) sources(s *fact.Snapshot) {
	for _, a := range s.Attempts {
		was := j.failing[a.Source]
		switch {
		case a.Outcome == fact.Failed && a.Problem.Reason != was:
			j.failing[a.Source] = a.Problem.Reason
			j.logger.Warn("A source is failing", "source", a.Source, "target", a.Target,
				"reason", a.Problem.Reason, "cause", a.Problem.Cause, "remedy", a.Problem.Remedy)
		case (a.Outcome == fact.OK || a.Outcome == fact.NoValue) && was != "":
			delete(j.failing, a.Source)
			j.logger.Info("A source answers again", "source", a.Source, "target", a.Target)
		default:
			j.logger.Debug("Attempt", "source", a.Source, "target", a.Target, "outcome", a.Outcome, "cause", a.Problem.Cause, "took", a.Took)
		}
	}
}
