package explain

import (
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Notices is what the polls for notices have found.
type Notices struct {
	// Success is that of the last poll. Known is set once the cloud has answered about any kind.
	Success bool `json:"success"`
	Known   bool `json:"known"`
	Problem
	At      time.Time     `json:"at,omitzero"`
	Pending []fact.Notice `json:"pending"`
}

func noticesOf(status *fact.NoticeStatus) *Notices {
	if status == nil {
		return nil
	}
	return &Notices{
		Success: status.Success(),
		Known:   status.Known != nil || status.Pending != nil,
		Problem: problemOf(status.Problem),
		At:      status.At.UTC(),
		Pending: append([]fact.Notice{}, status.Pending...),
	}
}

// Summary says in a sentence how the last poll went.
func (n Notices) Summary() string {
	switch {
	case n.At.IsZero():
		return "The first poll has not ended yet."
	case !n.Known:
		return "Nothing is known: every poll has " + n.outcome("failed") + "."
	case !n.Success:
		return "The last poll " + n.outcome("failed") + ", so this may be out of date."
	case len(n.Pending) == 0:
		return "Nothing is pending."
	default:
		return "The cloud has announced:"
	}
}

func (t *text) notices(n *Notices) {
	if n == nil {
		return
	}
	t.WriteString("\n")
	t.wrap("notices   ", n.Summary())
	t.notes(n.notes())
	rows := []row{{cells: []string{"NOTICE", "DEADLINE", "EVENT"}}}
	for _, notice := range n.Pending {
		rows = append(rows, row{cells: []string{string(notice.Kind), notice.When(), notice.Event}})
	}
	t.table(rows)
}
