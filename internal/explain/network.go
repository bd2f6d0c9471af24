package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Network is the proxy in force and the results of the connectivity checks. It is
// the report of the command check, and a part of the whole Report.
type Network struct {
	Proxy        string   `json:"proxy"`
	ProxyFrom    string   `json:"proxy_from"`
	Connectivity []Check  `json:"connectivity"`
	Warnings     []string `json:"warnings,omitempty"`
}

// Check is the last connectivity check of a target.
type Check struct {
	Target  string `json:"target"`
	Via     string `json:"via"`
	Success bool   `json:"success"`
	Status  int    `json:"status,omitempty"`
	Problem
	At   time.Time `json:"at"`
	Took Seconds   `json:"duration_seconds"`
}

// NewChecks returns the rows for these results.
func NewChecks(results []fact.Check) []Check {
	checks := []Check{}
	for _, c := range results {
		checks = append(checks,
			Check{c.Target, c.Via, c.Problem == nil, c.Status, problemOf(c.Problem), c.At.UTC(), seconds(c.Took)})
	}
	return checks
}

func (n Network) count(counts func(Check) bool) int {
	return len(slices.DeleteFunc(slices.Clone(n.Connectivity), func(c Check) bool { return !counts(c) }))
}

// FailedChecks returns how many checks fail.
func (n Network) FailedChecks() int {
	return n.count(func(c Check) bool { return !c.Success })
}

// WriteCheck writes the result of the command check, in the format text or json.
func (n Network) WriteCheck(w io.Writer, format string) error {
	if format == "json" {
		return json.NewEncoder(w).Encode(struct {
			Success bool `json:"success"`
			Network
		}{n.FailedChecks() == 0, n})
	}
	var t text
	t.network(n)
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *text) network(n Network) {
	t.line("proxy     " + cmp.Or(n.Proxy, fact.Direct) + ", from " + printable(n.ProxyFrom))
	for _, warning := range n.Warnings {
		t.line("warning   " + printable(warning))
	}
	if len(n.Connectivity) == 0 {
		return
	}

	// Failures with one remedy are listed together, and explained once.
	checks := slices.Clone(n.Connectivity)
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Hint, b.Hint) })
	rows := []row{{cells: []string{"CONNECTIVITY", "VIA", "TARGET"}}}
	for i, c := range checks {
		line := row{cells: []string{c.outcome("failed"), cmp.Or(c.Via, "-"), c.Target}, oneLine: true}
		if c.Success {
			line.cells[0] = fmt.Sprintf("ok (HTTP %d)", c.Status)
		} else if i == len(checks)-1 || checks[i+1].Hint != c.Hint {
			line.notes = c.notes()
			if alike := n.count(func(other Check) bool { return other.Hint == c.Hint }); alike > 1 {
				line.notes[0].text += fmt.Sprintf(". The last %d rows fail alike.", alike)
			}
		}
		rows = append(rows, line)
	}
	t.table(rows)
	t.WriteString("\n")
	t.wrap("", n.summary())
}

func (n Network) summary() string {
	total, failed := len(n.Connectivity), n.FailedChecks()
	proxied := n.count(func(c Check) bool { return c.Via == n.Proxy })
	direct := n.count(func(c Check) bool { return c.Via == fact.Direct })
	summary := fmt.Sprintf("%d of %d checks passed, %d failed.", total-failed, total, failed)
	switch {
	case direct == total && n.Proxy == "":
		return summary + " All were direct: no HTTPS proxy is set."
	case direct == total:
		return summary + " The proxy was not tested: every URL is exempt from it."
	case n.Proxy == "":
		return summary
	default:
		return fmt.Sprintf("%s %d went through the proxy, and %d direct.", summary, proxied, direct)
	}
}
