package fact

import (
	"slices"
	"time"
)

// Snapshot is the result of one detection. It is never changed once published.
// Metrics, pages, logs and the Go API are all views of it.
type Snapshot struct {
	Provider Choice
	Cloud    Choice
	Node     string
	Fields   [NumFields]Value
	// Tags is nil unless some are allowed. TagSource is NoSource while no source has given them.
	Tags      Tags
	TagSource Source
	// Notices is nil unless they are turned on and the platform has them.
	Notices *NoticeSource
	// Kubernetes is set if the machine is known to be a node of a cluster.
	Kubernetes bool
	// Managed is set on a managed Kubernetes service, whose clusters all have a name.
	Managed bool

	Evidence []EvidenceItem
	Attempts []Attempt
	Calls    []Call
	// Warnings are about the configuration. The collector logs each once.
	Warnings []string

	// First is set if the detector had no earlier result to keep values from.
	First bool
	// At is when the detection ended.
	At   time.Time
	Took time.Duration
}

// Success is false if a source failed and, with that, a label of
// cloud_provider_info is stale or the region is empty.
func (s *Snapshot) Success() bool {
	incomplete := s.Provider.Stale || s.Cloud.Stale || s.Fields[Region].Value == ""
	for f := range NumFields {
		incomplete = incomplete || f.Primary() && s.Fields[f].Stale
	}
	return !incomplete || !slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.Outcome == Failed })
}

// Failed reports whether an attempt at source failed.
func (s *Snapshot) Failed(source Source) bool {
	return slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.Source == source && a.Outcome == Failed })
}

// Values returns the bare value of each field.
func (s *Snapshot) Values() Values {
	var values Values
	for f := range NumFields {
		values[f] = s.Fields[f].Value
	}
	return values
}

// Choice is a provider or a cloud, with the reason for choosing it.
type Choice struct {
	Name string
	Why  string
	// Source gave the evidence for the choice. It is NoSource for a fallback.
	Source Source
	// Stale is set when only kept evidence supports the choice.
	Stale bool
}

// Value is a field's value and its origin.
type Value struct {
	Value  string
	Source Source
	// Stale is set on a kept value that no working source confirms.
	Stale bool
	// Seen is when Source last gave the value.
	Seen time.Time
	// Conflicts are the other values that sources gave.
	Conflicts []Conflict
	// Remedy says how to fill a field that is empty.
	Remedy string
}

// Conflict is a value that lost to another.
type Conflict struct {
	Source Source
	Value  string
}

// EvidenceItem is one piece of evidence that was seen.
type EvidenceItem struct {
	Source Source
	Name   string
	Value  string
}

// Outcome is how an attempt ended.
type Outcome string

// The outcomes. Only Failed is a failure.
const (
	OK           Outcome = "ok"
	NoValue      Outcome = "no_value"
	NotThisCloud Outcome = "not_this_cloud"
	Skipped      Outcome = "skipped"
	Failed       Outcome = "failed"
)

// Attempt is one try at a source.
type Attempt struct {
	Source Source
	// Target is what was asked: a cloud, an object or a file.
	Target  string
	Outcome Outcome
	// Problem is empty when the outcome is OK.
	Problem Problem
	At      time.Time
	Took    time.Duration
	// RetryAt is set while a cloud API is in back-off.
	RetryAt time.Time
	// Repeated marks an attempt that is shown again during its back-off. It was
	// made, and counted, in an earlier detection.
	Repeated bool
}

// NewAttempt returns the attempt that began at a time and has just ended with err.
func NewAttempt(source Source, target string, began time.Time, err error) Attempt {
	attempt := Attempt{Source: source, Target: target, Outcome: OK, At: began, Took: time.Since(began)}
	if p := ProblemOf(err); p.Failed() {
		attempt.Problem, attempt.Outcome = *p, Failed
	} else if p != nil {
		attempt.Problem, attempt.Outcome = *p, NoValue
	}
	return attempt
}

// Call is one request that was really sent.
type Call struct {
	Method Method
	Took   time.Duration
}
