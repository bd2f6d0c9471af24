package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
)

// Name is the program's name.
const Name = "cloud_provider_exporter"

// Registry returns a registry with the exporter's metrics and, if asked, the
// basic ones of its process.
func (e *Exporter) Registry(withProcess bool) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(e, versioncollector.NewCollector(Name))
	if withProcess {
		registry.MustRegister(
			collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
			// The memory statistics would be more series than all of ours, on every node.
			collectors.NewGoCollector(collectors.WithGoCollectorMemStatsMetricsDisabled(), collectors.WithoutGoCollectorRuntimeMetrics(collectors.MetricsAll.Matcher)),
		)
	}
	return registry
}
