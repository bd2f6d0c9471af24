package fact

import "time"

// Snapshot is the result of one detection. It is never changed once made.
// Metrics, pages, logs and the Go API are all views of it.
type Snapshot struct {
	Provider Choice
	Cloud    Choice
	Node     string
	Fields   [NumFields]Value
	// Managed is set on a managed Kubernetes service, whose clusters all have a name.
	Managed bool

	// Success is false when a source failed and that cost something.
	Success  bool
	Evidence []Clue
	Attempts []Attempt
	Calls    []Call

	// At is when the detection ended.
	At   time.Time
	Took time.Duration
}

// Values returns the bare value of each field.
func (s *Snapshot) Values() Values {
	var values Values
	for f := range NumFields {
		values[f] = s.Fields[f].Value
	}
	return values
}

// Choice is a provider or a cloud, with the grounds for choosing it.
type Choice struct {
	Name string
	Why  string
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

// Clue is one piece of evidence that was seen.
type Clue struct {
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
	// RetryAt is set while a cloud API is being left alone.
	RetryAt time.Time
	// Carried marks an attempt that is shown again while its wait lasts. It
	// was made, and counted, in an earlier detection.
	Carried bool
}

// Call is one request that was really sent.
type Call struct {
	Method Method
	Took   time.Duration
}
