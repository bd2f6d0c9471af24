package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Gauge returns a constant gauge. Its labels must have passed fact.CheckValue.
func Gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

// Bool returns 1 for true and 0 for false.
func Bool(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Timestamp returns t in seconds since the epoch.
func Timestamp(t time.Time) float64 {
	return float64(t.UnixMilli()) / 1e3
}
