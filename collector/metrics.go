package collector

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const namespace = "cloud_provider"

// metrics is a prometheus.Collector for the snapshots that it has observed.
type metrics struct {
	info, instanceInfo, sourceInfo, success, lastSuccess *prometheus.Desc

	detections *prometheus.CounterVec
	failures   *prometheus.CounterVec
	duration   prometheus.Histogram
	calls      *prometheus.HistogramVec

	// mu keeps a scrape from seeing half of an observation.
	mu          sync.RWMutex
	provider    string
	succeededAt float64
	// constant is made once for each snapshot rather than for each scrape.
	constant []prometheus.Metric
}

// newMetrics returns metrics that have seen no snapshot. With prefixLabels, the three
// labels that clash with common target labels get the prefix cloud_.
func newMetrics(prefixLabels bool) *metrics {
	instanceLabels := []string{"node", "provider", "cloud"}
	infoLabels := slices.Clone(instanceLabels)
	for f := range fact.NumFields {
		instanceLabels = append(instanceLabels, f.PrefixedLabel())
		switch {
		case f.Primary() && prefixLabels:
			infoLabels = append(infoLabels, f.PrefixedLabel())
		case f.Primary():
			infoLabels = append(infoLabels, f.String())
		}
	}
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
	}
	return &metrics{
		info: desc("info", "Where this node runs. A label that is not known is empty.", infoLabels...),
		instanceInfo: desc("instance_info",
			"All that is known about the machine, under label names that are safe to join.", instanceLabels...),
		sourceInfo: desc("source_info", "The source of each label of cloud_provider_info that has a value.",
			"field", "source"),
		success: desc("detection_success", "Whether the last detection succeeded."),
		lastSuccess: desc("detection_last_success_timestamp_seconds",
			"When a detection last succeeded, in seconds since the epoch, or 0 if none has."),
		detections: prometheus.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "detections_total", Help: "Detections that have ended.",
		}, []string{"provider", "success"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace,
			Name:      "metadata_failures_total",
			Help:      "Failures of a source, whether or not a label was affected.",
		}, []string{"method", "reason"}),
		duration: prometheus.NewHistogram(
			histogram("detection_duration_seconds", "How long a whole detection takes.", 0.1, 1, 5)),
		calls: prometheus.NewHistogramVec(
			histogram("metadata_duration_seconds", "How long a request to an upstream service takes.", 0.01, 0.1, 1),
			[]string{"provider", "method"}),
	}
}

// tagsDesc has a label for each tag. Describe cannot know the tags, and need
// not: a registry identifies a Desc by its name.
func tagsDesc(tags fact.Tags) *prometheus.Desc {
	labels := []string{"node"}
	for _, tag := range tags {
		labels = append(labels, tag.Label())
	}
	return prometheus.NewDesc(namespace+"_instance_tags", "The machine's tags that are allowed.", labels, nil)
}

// histogram takes three buckets, which is all that the budget of 64 series a
// node leaves once every reason has occurred for every method.
func histogram(name, help string, low, middle, high float64) prometheus.HistogramOpts {
	return prometheus.HistogramOpts{
		Namespace: namespace, Name: name, Help: help, Buckets: []float64{low, middle, high},
		NativeHistogramBucketFactor:     1.1,
		NativeHistogramMaxBucketNumber:  100,
		NativeHistogramMinResetDuration: time.Hour,
	}
}

// observe counts a detection and makes its result the current one.
func (m *metrics) observe(s *fact.Snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.Provider.Name != m.provider {
		m.provider = s.Provider.Name
		m.calls.Reset()
		m.detections.Reset()
		m.detections.WithLabelValues(m.provider, "true")
		m.detections.WithLabelValues(m.provider, "false")
	}
	if !s.Restored {
		m.count(s)
	}

	v := s.Values()
	names := []string{s.Node, m.provider, s.Cloud.Name}
	m.constant = []prometheus.Metric{
		gauge(m.info, 1, slices.Concat(names, v[:fact.AccountID+1])...),
		gauge(m.instanceInfo, 1, slices.Concat(names, v[:])...),
		gauge(m.success, fact.BoolToFloat(s.Success())),
		gauge(m.lastSuccess, m.succeededAt),
	}
	if s.Tags != nil {
		values := []string{s.Node}
		for _, tag := range s.Tags {
			values = append(values, tag.Value)
		}
		m.constant = append(m.constant, gauge(tagsDesc(s.Tags), 1, values...))
	}
	for f := range fact.NumFields {
		if f.Primary() && v[f] != "" {
			m.constant = append(m.constant, gauge(m.sourceInfo, 1, f.String(), s.Fields[f].Source.String()))
		}
	}
}

func (m *metrics) count(s *fact.Snapshot) {
	m.detections.WithLabelValues(m.provider, strconv.FormatBool(s.Success())).Inc()
	m.duration.Observe(s.Took.Seconds())
	for _, call := range s.Calls {
		m.calls.WithLabelValues(m.provider, string(call.Method)).Observe(call.Took.Seconds())
	}
	for _, a := range s.Attempts {
		if method := a.Source.Method(); a.Outcome == fact.Failed && !a.Repeated && method != "" {
			m.failures.WithLabelValues(string(method), string(a.Problem.Reason)).Inc()
		}
	}
	if s.Success() {
		m.succeededAt = fact.UnixSeconds(s.At)
	}
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(ch chan<- *prometheus.Desc) {
	descs := []*prometheus.Desc{m.info, m.instanceInfo, m.sourceInfo, m.success, m.lastSuccess, tagsDesc(nil)}
	for _, desc := range descs {
		ch <- desc
	}
	for _, c := range m.counted() {
		c.Describe(ch)
	}
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(ch chan<- prometheus.Metric) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, metric := range m.constant {
		ch <- metric
	}
	for _, c := range m.counted() {
		c.Collect(ch)
	}
}

func (m *metrics) counted() []prometheus.Collector {
	return []prometheus.Collector{m.detections, m.failures, m.duration, m.calls}
}

// gauge returns a constant gauge. Its labels must have passed fact.CheckValue.
func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}
