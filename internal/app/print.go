package app

import (
	"io"

	"github.com/prometheus/common/expfmt"
)

// Output is a form in which one result can be printed.
type Output string

// The outputs.
const (
	Text       Output = "text"
	JSON       Output = "json"
	Prometheus Output = "prometheus"
)

// Print writes the last result.
func (e *Exporter) Print(w io.Writer, output Output) error {
	switch output {
	case JSON:
		return e.Report().WriteJSON(w)
	case Prometheus:
		// No go_ or process_ metrics: in a textfile they would clash with node_exporter's own.
		families, err := e.Registry(false).Gather()
		for _, family := range families {
			if err == nil {
				_, err = expfmt.MetricFamilyToText(w, family)
			}
		}
		return err
	default:
		return e.Report().WriteText(w)
	}
}
