package fact

import (
	"cmp"
	"errors"
	"fmt"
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
	// NoticeStatus is what the polls have found. Only a collector's copy has it.
	NoticeStatus *NoticeStatus
	// Kubernetes is set if the machine is known to be a node of a cluster.
	Kubernetes bool
	// Managed is set on a managed Kubernetes service, whose clusters all have a name.
	Managed bool
	// HostHidden is set in a container whose instance ID is not that of a host of the user's.
	HostHidden bool
	// ProviderUnknown is set if the provider is only a fallback, which the Node might have corrected.
	ProviderUnknown bool
	// Incomplete is set if a one-shot detection has run out of retries, and that has left a label empty.
	Incomplete bool

	Evidence []EvidenceItem
	Attempts []Attempt
	Calls    []Call
	// Warnings are about the configuration. The collector logs each once.
	Warnings []string

	// Memory is what each source gave. Fields and Tags come from it.
	Memory Memory
	// Added is what the methods of a program's own provider last gave a collector.
	Added Entry
	// WithPast decides again from the same answers, with another memory. It is nil unless the detector had none.
	WithPast func(past Memory) *Snapshot
	// Restored is set on a result from the state file, served while the first detection runs.
	Restored bool
	// At is when the detection ended.
	At   time.Time
	Took time.Duration
}

// Result is provider.Result. It keeps the snapshot from programs outside this module.
type Result struct{ snapshot *Snapshot }

// ResultOf returns the result for a snapshot, which may be nil.
func ResultOf(s *Snapshot) Result { return Result{s} }

// SnapshotOf returns nil for the zero Result.
func SnapshotOf(r Result) *Snapshot { return r.snapshot }

// Success is the value of cloud_provider_detection_success.
func (r Result) Success() bool {
	return r.snapshot != nil && r.snapshot.Success()
}

// Err returns the failures of the sources, or nil.
func (r Result) Err() error {
	var failures []error
	for _, attempt := range cmp.Or(r.snapshot, &Snapshot{}).Attempts {
		if attempt.Outcome == Failed {
			failures = append(failures, fmt.Errorf("%s: %w", attempt.Source, &attempt.Problem))
		}
	}
	return errors.Join(failures...)
}

// Success is false if a label of cloud_provider_info is stale, if a source failed and the region is empty, or if
// the provider is unknown. A restored result is no failure, since no detection has ended.
func (s *Snapshot) Success() bool {
	stale := s.Provider.Stale || s.Cloud.Stale ||
		slices.ContainsFunc(s.Fields[:AccountID+1], func(v Value) bool { return v.Stale })
	anyFailed := slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.Outcome == Failed })
	regionLost := anyFailed && s.Fields[Region].Value == ""
	return s.Restored || !stale && !regionLost && !s.ProviderUnknown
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
	// Source gave the evidence for the choice.
	Source Source
	// Fallback is set on a provider that is only the cloud's name, or generic.
	Fallback bool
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
	// Unavailable is set on an empty field that no source here could give.
	Unavailable bool
}

// Conflict is a value that lost to another.
type Conflict struct {
	Source Source `json:"source"`
	Value  string `json:"value"`
}

// EvidenceItem is one piece of evidence that was seen.
type EvidenceItem struct {
	Source Source `json:"source"`
	Name   string `json:"name"`
	Value  string `json:"value"`
	// Unused marks a Node label that has given no result.
	Unused bool `json:"-"`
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
