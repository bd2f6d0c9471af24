package hostproxy

import (
	"fmt"
	"io"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
)

// ExitStatus says what a command has left the machine as.
type ExitStatus int

// The exit statuses.
const (
	AsAsked ExitStatus = iota
	AsItWas
	Untouched
	Neither
)

// Report is the result of set or undo. Its JSON is a public format.
type Report struct {
	ExitStatus ExitStatus `json:"exit_status"`
	DryRun     bool       `json:"dry_run"`
	// AddedUndoStep is set if an undo would take back just this command.
	AddedUndoStep bool `json:"added_undo_step"`
	// Setting is what the services have after a success. It is nil where that is not known.
	*Setting
	// HasPassword is set if that proxy has a user name or a password.
	HasPassword bool             `json:"has_password"`
	Check       *explain.Network `json:"check,omitempty"`
	Plan        []Action         `json:"plan,omitempty"`
	// Failures say why the command has not succeeded, and Differences how the machine is not as it was.
	Failures    []string `json:"failures,omitempty"`
	Differences []string `json:"differences,omitempty"`
	// Next says what to do about them.
	Next     string   `json:"next,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	ByHand   []Task   `json:"by_hand,omitempty"`
}

// Action is a line of a plan.
type Action struct {
	Verb   string `json:"action"`
	Object string `json:"object"`
}

// Task is something that host-proxy cannot change, with the commands that do.
type Task struct {
	What     string   `json:"what"`
	Commands []string `json:"commands"`
}

func writeRow(w io.Writer, name, value string) {
	fmt.Fprintf(w, "%-10s%s\n", name, value)
}

// WriteEnd writes the text that follows the progress of a command. Its last line gives the result.
func (r Report) WriteEnd(stdout, stderr io.Writer) {
	for _, warning := range r.Warnings {
		writeRow(stdout, "warning", warning)
	}
	if r.ByHand != nil {
		fmt.Fprintln(stdout, "\nTo change by hand:")
	}
	for _, task := range r.ByHand {
		fmt.Fprintf(stdout, "- %s\n    %s\n", task.What, strings.Join(task.Commands, "\n    "))
	}
	switch {
	case r.ExitStatus != AsAsked:
		fmt.Fprintln(stderr, "host-proxy: "+r.failure())
	case r.DryRun:
		fmt.Fprintln(stdout, "\nThis was a dry run: nothing was changed.")
	default:
		fmt.Fprintln(stdout, "\nDone.")
	}
}

func (r Report) failure() string {
	text := sentences(r.Failures)
	if r.Differences != nil {
		text += " The machine is neither as asked nor as it was: " + sentences(r.Differences)
	}
	return strings.TrimSpace(text + " " + r.Next)
}

func sentences(clauses []string) string {
	var all []string
	for _, clause := range clauses {
		all = append(all, strings.TrimRight(clause, ". ")+".")
	}
	return strings.Join(all, " ")
}
