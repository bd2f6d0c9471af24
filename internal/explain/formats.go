package explain

import (
	"fmt"
	"io"
)

type format struct {
	name  string
	write func(Report, io.Writer) error
}

// formats lists the values of detect --output. The first is the default.
func formats() []format {
	return []format{
		{"text", Report.WriteText},
		{"json", Report.WriteJSON},
		{"prometheus", func(r Report, w io.Writer) error { return r.writeMetrics(w) }},
		{"env", Report.writeEnv},
		{"otel", Report.writeOTel},
	}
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
