package app

import (
	"bytes"
	"io"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
)

// Output is what the command detect writes, and where.
type Output struct {
	Format string
	// Field, if not empty, is the one value to write.
	Field string
	// File, if not empty, is replaced instead of printing.
	File string
}

// Write writes the report to the file, or to stdout.
func (o Output) Write(r explain.Report, stdout io.Writer) error {
	var text bytes.Buffer
	if o.Field != "" {
		text.WriteString(r.Value(o.Field) + "\n")
	} else if err := r.Write(&text, o.Format); err != nil {
		return err
	}
	if o.File != "" {
		return config.WriteFile(o.File, text.Bytes(), 0o644) // node_exporter runs as another user
	}
	_, err := stdout.Write(text.Bytes())
	return err
}
