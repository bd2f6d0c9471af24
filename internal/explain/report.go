// Package explain shows a snapshot to people, as text or a page, and to
// programs, in the formats of detect. All are views of one Report.
package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Report says what is known about a node and how. Its JSON is a public format:
// keys may be added, but none may go or change its meaning.
type Report struct {
	Provider    string    `json:"provider"`
	ProviderWhy string    `json:"provider_why"`
	Cloud       string    `json:"cloud"`
	CloudWhy    string    `json:"cloud_why"`
	Node        string    `json:"node"`
	Success     bool      `json:"success"`
	DetectedAt  time.Time `json:"detected_at,omitzero"`
	Age         Seconds   `json:"age_seconds"`
	Took        Seconds   `json:"duration_seconds"`
	// Pending is set until the first detection has ended.
	Pending  bool                `json:"pending,omitempty"`
	Fields   Fields              `json:"fields"`
	Tags     []Tag               `json:"tags,omitempty"`
	Attempts []Attempt           `json:"attempts"`
	Evidence []fact.EvidenceItem `json:"evidence"`
	Network
	Notices     *Notices `json:"notices,omitempty"`
	Nodes       *Nodes   `json:"nodes,omitempty"`
	ReloadError string   `json:"reload_error,omitempty"`

	// Incomplete is set if detect has run out of retries, and that has left a label empty.
	Incomplete bool `json:"incomplete,omitempty"`

	kubernetes, hostHidden, providerUnknown bool
	writeMetrics                            func(io.Writer) error
}

// Fields is a JSON object with a key for each field.
type Fields []Field

// Field is a value and its origin.
type Field struct {
	Name      string          `json:"-"`
	Value     string          `json:"value"`
	Source    fact.Source     `json:"source"`
	Stale     bool            `json:"stale"`
	Age       Seconds         `json:"age_seconds"`
	Conflicts []fact.Conflict `json:"conflicts,omitempty"`
	Hint      string          `json:"hint,omitempty"`

	// unavailable is set on an empty field that no source here could give.
	unavailable bool
}

// Tag is one of the allowed tags.
type Tag struct {
	Key    string      `json:"key"`
	Value  string      `json:"value"`
	Source fact.Source `json:"source"`
}

// Problem is what went wrong, and what to do about it.
type Problem struct {
	Reason fact.Reason `json:"reason,omitempty"`
	Cause  string      `json:"cause,omitempty"`
	Hint   string      `json:"hint,omitempty"`
}

// Attempt is one try at a source.
type Attempt struct {
	Source  fact.Source  `json:"source"`
	Target  string       `json:"target,omitempty"`
	Outcome fact.Outcome `json:"outcome"`
	Problem
	At      time.Time `json:"at"`
	Took    Seconds   `json:"duration_seconds"`
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// Seconds is a duration that is a number in JSON and has a unit in text.
type Seconds float64

func seconds(d time.Duration) Seconds {
	return Seconds(float64(d.Microseconds()) / 1e6)
}

func (s Seconds) String() string {
	d := time.Duration(float64(s) * float64(time.Second))
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < 10*time.Second:
		return d.Round(time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}

// Input is what a Report is made from.
type Input struct {
	// Snapshot is nil until the first detection has ended.
	Snapshot *fact.Snapshot
	// Network has the warnings of the settings. The snapshot has them too, once there is one.
	Network Network
	// Nodes is nil with the default scope.
	Nodes     *fact.Nodes
	ReloadErr error
	Now       time.Time
	// WriteMetrics writes the metrics in the text format of Prometheus.
	WriteMetrics func(io.Writer) error
}

// New returns the report on in.
func New(in Input) Report {
	s := cmp.Or(in.Snapshot, &fact.Snapshot{})
	age := func(t time.Time) Seconds { return seconds(in.Now.Sub(cmp.Or(t, in.Now))) }
	r := Report{
		Provider: s.Provider.Name, ProviderWhy: why(s.Provider), Cloud: s.Cloud.Name, CloudWhy: why(s.Cloud),
		Node:       s.Node,
		Success:    in.Snapshot != nil && s.Success(),
		DetectedAt: s.At.UTC(),
		Age:        age(s.At),
		Took:       seconds(s.Took),
		Pending:    in.Snapshot == nil || s.Restored,
		Attempts:   []Attempt{}, Evidence: append([]fact.EvidenceItem{}, s.Evidence...), Network: in.Network,
		Notices: noticesOf(s.NoticeStatus), Nodes: nodesOf(in.Nodes), Incomplete: s.Incomplete,
		kubernetes:      s.Kubernetes,
		hostHidden:      s.HostHidden,
		providerUnknown: s.ProviderUnknown,
		writeMetrics:    in.WriteMetrics,
	}
	if in.Snapshot != nil {
		r.Warnings = s.Warnings
	}
	if in.ReloadErr != nil {
		r.ReloadError = in.ReloadErr.Error()
	}
	for f := range fact.NumFields {
		v := s.Fields[f]
		r.Fields = append(r.Fields,
			Field{f.String(), v.Value, v.Source, v.Stale, age(v.Seen), v.Conflicts, v.Remedy, v.Unavailable})
	}
	for _, tag := range s.Tags {
		r.Tags = append(r.Tags, Tag{tag.Key, tag.Value, s.TagSource})
	}
	for _, a := range s.Attempts {
		r.Attempts = append(r.Attempts,
			Attempt{a.Source, a.Target, a.Outcome, problemOf(&a.Problem), a.At.UTC(), seconds(a.Took), a.RetryAt.UTC()})
	}
	return r
}

func why(choice fact.Choice) string {
	if choice.Stale {
		return choice.Why + " (kept from before a source failed)"
	}
	return choice.Why
}

func problemOf(p *fact.Problem) Problem {
	if p == nil {
		return Problem{}
	}
	return Problem{p.Reason, p.Cause, p.Remedy}
}

// withoutUnusedLabels is for a page that anyone can open. A Node's other labels can name teams and customers.
func (r Report) withoutUnusedLabels() Report {
	r.Evidence = slices.DeleteFunc(slices.Clone(r.Evidence), func(item fact.EvidenceItem) bool { return item.Unused })
	return r
}

// Healthy reports whether the detection has succeeded, the files are good, and every check passes.
func (r Report) Healthy() bool {
	return r.Success && r.ReloadError == "" && r.FailedChecks() == 0 && (r.Nodes == nil || r.Nodes.Success)
}

// Verdict says how the last detection went, and whether a check fails.
func (r Report) Verdict() string {
	if failed := r.FailedChecks(); failed > 0 {
		return fmt.Sprintf("Connectivity is failing for %d of %d URLs. %s",
			failed, len(r.Connectivity), r.detectionVerdict())
	}
	if r.Nodes != nil && !r.Nodes.Success {
		return "The Nodes do not follow the API server. " + r.detectionVerdict()
	}
	return r.detectionVerdict()
}

func (r Report) detectionVerdict() string {
	var failed []string
	for _, a := range r.Attempts {
		if a.Outcome == fact.Failed {
			failed = append(failed, a.outcome(a.Source.String()))
		}
	}
	sources := strings.Join(failed, " and ")
	switch {
	case r.Pending && r.Provider != "":
		return "The first detection has not ended yet. These labels are from the state file."
	case r.Pending:
		return "The first detection has not ended yet."
	case !r.Success && failed == nil:
		return "Detection failed: some labels are stale."
	case r.providerUnknown:
		return "Detection failed: without " + sources + ", the provider is unknown."
	case !r.Success && r.Fields[fact.Region].Value == "":
		return "Detection failed: without " + sources + ", the region is unknown."
	case !r.Success:
		return "Detection failed: without " + sources + ", some labels are stale."
	case r.Incomplete:
		return "Detection is incomplete: without " + sources + ", some labels are empty."
	case failed != nil:
		return "Detection succeeded without " + sources + "."
	default:
		return "Detection succeeded."
	}
}

// MarshalJSON implements json.Marshaler.
func (fields Fields) MarshalJSON() ([]byte, error) {
	byName := map[string]Field{}
	for _, field := range fields {
		byName[field.Name] = field
	}
	return json.Marshal(byName)
}

// WriteJSON writes the report as one line of JSON.
func (r Report) WriteJSON(w io.Writer) error {
	return json.NewEncoder(w).Encode(r)
}
