package app

import (
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// gatherer has the exporter's metrics and, if asked, the basic ones of its process.
func (e *Exporter) gatherer(withProcess bool) prometheus.GathererFunc {
	registry := prometheus.NewRegistry()
	registry.MustRegister(e.Collector, e.checker, newStatusCollector(e), versioncollector.NewCollector(Name))
	if withProcess {
		registry.MustRegister(
			collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
			// The memory statistics would be more series than all of ours, on every node.
			collectors.NewGoCollector(collectors.WithGoCollectorMemStatsMetricsDisabled(),
				collectors.WithoutGoCollectorRuntimeMetrics(collectors.MetricsAll.Matcher)),
		)
	}
	return func() ([]*dto.MetricFamily, error) {
		families, err := registry.Gather()
		if err != nil {
			e.logger.Error("Some metrics cannot be gathered", "err", err)
		}
		return append(families, e.nodes.current().families...), err
	}
}

// writeMetrics leaves out the go_ and process_ metrics, which in a textfile
// would clash with node_exporter's own.
func (e *Exporter) writeMetrics(w io.Writer) error {
	families, err := e.gatherer(false).Gather()
	for _, family := range families {
		if err == nil {
			_, err = expfmt.MetricFamilyToText(w, family)
		}
	}
	return err
}

// statusCollector collects the metrics about reloads and the proxy.
type statusCollector struct {
	exporter                         *Exporter
	reloadSuccess, reloadTime, proxy *prometheus.Desc
}

func newStatusCollector(e *Exporter) statusCollector {
	return statusCollector{
		exporter: e,
		reloadSuccess: prometheus.NewDesc(Name+"_config_last_reload_successful",
			"Whether the last reload of the settings succeeded.", nil, nil),
		reloadTime: prometheus.NewDesc(Name+"_config_last_reload_success_timestamp_seconds",
			"When the settings were last loaded, in seconds since the epoch.", nil, nil),
		proxy: prometheus.NewDesc(Name+"_proxy_info", "The HTTPS proxy in force.", []string{"proxy"}, nil),
	}
}

// Describe implements prometheus.Collector.
func (c statusCollector) Describe(ch chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.reloadSuccess, c.reloadTime, c.proxy} {
		ch <- desc
	}
}

// Collect implements prometheus.Collector.
func (c statusCollector) Collect(ch chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		ch <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	state := c.exporter.Current()
	gauge(c.reloadSuccess, fact.BoolToFloat(state.Err == nil))
	gauge(c.reloadTime, fact.UnixSeconds(state.LoadedAt))
	if proxy := state.Proxy.Label(); proxy != "" {
		gauge(c.proxy, 1, proxy)
	}
}
