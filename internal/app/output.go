package app

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
)

// Output is what a command writes, and where.
type Output struct {
	Format string
	// Field, if not empty, is the one value to write.
	Field string
	// File, if not empty, is replaced instead of printing. "-" prints.
	File string
}

// Write writes the report to the file, or to stdout. After a failed run it leaves
// an existing file alone, unless the format says that the run has failed.
func (o Output) Write(r explain.Report, failed bool, stdout io.Writer) error {
	var text bytes.Buffer
	if o.Field != "" {
		text.WriteString(r.Value(o.Field) + "\n")
	} else if err := r.Write(&text, o.Format); err != nil {
		return err
	}
	showsFailure := o.Field == "" && explain.ShowsFailure(o.Format)
	if _, err := os.Stat(o.File); err == nil && o.File != "-" && failed && !showsFailure {
		return fmt.Errorf("the run failed, so %s is left as it was", o.File)
	}
	return config.WriteOutput(o.File, text.Bytes(), stdout)
}
