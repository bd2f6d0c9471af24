package fact

import (
	"cmp"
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
	// NodeUnread is set if the GET of the Node has failed.
	NodeUnread bool
	// Incomplete is set if a one-shot detection has run out of retries, and that has left a label empty.
	Incomplete bool

	Evidence []EvidenceItem
	Attempts []Attempt
	Calls    []Call
	// Warnings are about the configuration. The collector logs each once.
	Warnings []string

	// Memory is what each source gave. Fields and Tags come from it.
	Memory Memory
	// HasHistory is set if the detector has kept its own earlier values in Memory.
	HasHistory bool
	// Restored is set on a result from the state file, served while the first detection runs.
	Restored bool
	// At is when the detection ended.
	At   time.Time
	Took time.Duration
}

// Success is false if a label of cloud_provider_info is stale, if a source
// failed and the region is empty, or if the provider is unknown.
func (s *Snapshot) Success() bool {
	anyFailed := slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.Outcome == Failed })
	regionLost := anyFailed && s.Fields[Region].Value == ""
	return !s.HasStale() && !regionLost && !s.ProviderUnknown()
}

// ProviderUnknown reports whether the provider is only a fallback, which the Node might have corrected.
func (s *Snapshot) ProviderUnknown() bool {
	return s.NodeUnread && s.Provider.Fallback
}

// HasStale reports whether a label of cloud_provider_info is stale.
func (s *Snapshot) HasStale() bool {
	stale := s.Provider.Stale || s.Cloud.Stale
	for f := range NumFields {
		stale = stale || f.Primary() && s.Fields[f].Stale
	}
	return stale
}

// FillFromMemory sets Fields and Tags. A field that stays empty keeps its remedy.
func (s *Snapshot) FillFromMemory() {
	for f, field := range s.Memory.Fields() {
		if field.Value == "" {
			field.Remedy, field.Unavailable = s.Fields[f].Remedy, s.Fields[f].Unavailable
		}
		s.Fields[f] = field
	}
	if tags, source := s.Memory.Tags(); tags != nil {
		s.Tags, s.TagSource = tags, source
	}
}

// Keeping returns s with what last had from the sources that have not answered,
// for a detector that has no history of its own. last may be nil.
func (s *Snapshot) Keeping(last *Snapshot) *Snapshot {
	if last == nil || s.HasHistory && !s.Memory[Custom].Kept {
		return s
	}
	past := last.Memory.Aged(s.At)
	if s.HasHistory { // only the program's own methods have none
		past = Memory{Custom: past[Custom]}
	}
	if past.Moved(s.Memory) {
		return s
	}

	// A choice is lost if it differs only because its source has not answered.
	lost := func(old, now Choice) bool {
		return old.Name != now.Name && s.Memory[old.Source].Kept && now.Source != Override && now.Source != Custom
	}
	kept := *s
	switch {
	case s.HasHistory:
		kept.Memory = past.Update(s.Memory)
	case lost(last.Cloud, s.Cloud): // what the sources said was read as another cloud's
		kept.takeIdentity(last, true)
		kept.Cloud.Stale, kept.Memory = true, past
	case last.Cloud.Name != s.Cloud.Name:
		return s
	case lost(last.Provider, s.Provider):
		entry, known := past[last.Provider.Source]
		kept.takeIdentity(last, !known || entry.Stale)
		kept.Memory = past.Update(s.Memory)
	case last.Provider.Name != s.Provider.Name && s.Provider.Source == Custom:
		return s
	default:
		kept.Memory = past.Update(s.Memory)
	}
	kept.FillFromMemory()
	return &kept
}

func (s *Snapshot) takeIdentity(last *Snapshot, stale bool) {
	s.Provider, s.Cloud, s.Node = last.Provider, last.Cloud, cmp.Or(s.Node, last.Node)
	s.Managed, s.Kubernetes, s.Notices, s.Tags = last.Managed, last.Kubernetes, last.Notices, last.Tags
	s.Provider.Stale = stale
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
	Source Source
	Value  string
}

// EvidenceItem is one piece of evidence that was seen.
type EvidenceItem struct {
	Source Source
	Name   string
	Value  string
	// Unused marks a Node label that has given no result.
	Unused bool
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
