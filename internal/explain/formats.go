package explain

import (
	"fmt"
	"io"
	"slices"
)

type format struct {
	name  string
	write func(Report, io.Writer) error
	// showsFailure is set if a reader can tell from the output that the detection failed.
	showsFailure bool
}

// formats lists the values of detect --output. The first is the default.
func formats() []format {
	return []format{
		{"text", Report.WriteText, true},
		{"json", Report.WriteJSON, true},
		{"prometheus", func(r Report, w io.Writer) error { return r.writeMetrics(w) }, true},
		{"env", Report.writeEnv, false},
		{"otel", Report.writeOTel, false},
	}
}

// ShowsFailure reports whether the named format says that a detection has failed.
func ShowsFailure(name string) bool {
	return slices.ContainsFunc(formats(), func(f format) bool { return f.name == name && f.showsFailure })
}

// Formats returns the names that Write accepts, the default first.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Write writes the report in the named format.
func (r Report) Write(w io.Writer, name string) error {
	for _, f := range formats() {
		if f.name == name {
			return f.write(r, w)
		}
	}
	return fmt.Errorf("unknown format %q", name)
}
