package explain

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const width = 80

// WriteText writes the report for a terminal of 80 columns. Prose is wrapped,
// but a value is never broken, so that it can be copied.
func (r Report) WriteText(w io.Writer) error {
	var t text
	if r.Nodes != nil && r.Nodes.Items != nil {
		t.nodeTable(r.Nodes)
		_, err := io.WriteString(w, strings.TrimPrefix(t.String(), "\n"))
		return err
	}
	t.wrap("", r.Verdict())
	t.WriteString("\n")
	t.wrap("provider  ", r.Provider+": "+r.ProviderWhy)
	t.wrap("cloud     ", cmp.Or(r.Cloud, "none")+": "+r.CloudWhy)
	t.wrap("node      ", cmp.Or(r.Node, "-"))

	t.fields(r.Fields)

	rows := []row{{cells: []string{"SOURCE", "TAG"}}}
	for _, tag := range r.Tags {
		rows = append(rows, row{cells: []string{cmp.Or(tag.Source.String(), "-"), tag.Key + "=" + tag.Value}})
	}
	t.table(rows)

	rows = []row{{cells: []string{"ATTEMPT", "OUTCOME", "TOOK", "TARGET"}}}
	for _, a := range r.Attempts {
		line := row{
			cells: []string{a.Source.String(), a.outcome(string(a.Outcome)), a.Took.String(), a.Target},
			notes: a.notes(),
		}
		if !a.RetryAt.IsZero() {
			line.notes = append(line.notes, note{"retry", "not before " + a.RetryAt.Format(time.RFC3339)})
		}
		rows = append(rows, line)
	}
	t.table(rows)

	t.notices(r.Notices)
	if r.Nodes != nil {
		t.WriteString("\n")
		t.wrap("nodes     ", r.Nodes.Summary())
		t.notes(r.Nodes.notes())
	}
	t.WriteString("\n")
	t.network(r.Network)

	if len(r.Evidence) > 0 {
		t.WriteString("\nEVIDENCE\n")
	}
	for _, c := range r.Evidence {
		t.wrap(fmt.Sprintf("%-10s", c.Source), c.Name+" = "+c.Value)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

// fields writes what was found, then each gap that has a remedy, and then only the names of the rest.
func (t *text) fields(fields Fields) {
	rows := []row{{cells: []string{"FIELD", "SOURCE", "AGE", "VALUE"}}}
	var gaps []row
	var unavailable, flags []string
	for i, f := range fields {
		switch {
		case f.Value != "":
			rows = append(rows, f.row())
		case f.Hint != "" && !f.unavailable:
			gaps = append(gaps, row{cells: []string{f.Name, "-", "-", "-"}, notes: []note{{"remedy", f.Hint}}})
		default:
			unavailable = append(unavailable, f.Name)
			if field := fact.Field(i); field.Primary() {
				flags = append(flags, "--"+field.Flag())
			}
		}
	}
	t.table(append(rows, gaps...))
	if unavailable != nil {
		t.WriteString("\n")
		t.wrap("empty     ", strings.Join(unavailable, ", ")+": no source here has a value.")
	}
	if flags != nil {
		t.wrap("          ", "To give one yourself: "+strings.Join(flags, ", ")+".")
	}
}

func (f Field) row() row {
	line := row{cells: []string{f.Name, f.Source.String(), f.Age.String(), f.Value}}
	if f.Stale {
		line.notes = append(line.notes, note{"stale", "kept while its source fails"})
	}
	for _, c := range f.Conflicts {
		line.notes = append(line.notes, note{"but", c.Source.String() + " says " + c.Value})
	}
	return line
}

func (t Problem) outcome(outcome string) string {
	if t.Reason == "" {
		return outcome
	}
	return outcome + " (" + string(t.Reason) + ")"
}

func (t Problem) notes() []note {
	return []note{{"cause", t.Cause}, {"remedy", t.Hint}}
}

type row struct {
	cells []string
	// notes go under the cells. Those without text are left out.
	notes []note
	// oneLine keeps the last cell on the line, however long.
	oneLine bool
}

type note struct{ label, text string }

type text struct{ strings.Builder }

// table writes aligned rows, or nothing if there is only the heading. It does
// not use text/tabwriter, whose columns would start anew after each note.
func (t *text) table(rows []row) {
	if len(rows) < 2 {
		return
	}
	last := len(rows[0].cells) - 1
	widths := make([]int, last)
	for _, r := range rows {
		for i := range widths {
			widths[i] = max(widths[i], len(r.cells[i]))
		}
	}
	t.WriteString("\n")
	for _, r := range rows {
		var lead strings.Builder
		for i, w := range widths {
			fmt.Fprintf(&lead, "%-*s  ", w, r.cells[i])
		}
		if value := printable(r.cells[last]); r.oneLine || lead.Len()+utf8.RuneCountInString(value) <= width {
			t.line(lead.String() + value)
		} else {
			t.line(lead.String())
			t.line("    " + value)
		}
		t.notes(r.notes)
	}
}

func (t *text) notes(notes []note) {
	for _, n := range notes {
		if n.text != "" {
			t.wrap(fmt.Sprintf("    %-8s", n.label+":"), n.text)
		}
	}
}

// wrap writes prose after lead, and indents its later lines as far.
func (t *text) wrap(lead, prose string) {
	line := lead
	for word := range strings.FieldsSeq(printable(prose)) {
		if len(line) > len(lead) && utf8.RuneCountInString(line+word) > width {
			t.line(line)
			line = strings.Repeat(" ", len(lead))
		}
		line += word + " "
	}
	t.line(line)
}

func (t *text) line(s string) {
	t.WriteString(strings.TrimRight(s, " ") + "\n")
}

// printable keeps a Node's or the firmware's text from sending control codes to the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}
