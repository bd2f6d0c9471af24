package app

import (
	"math"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestProcessSeriesAreTheLibrarys(t *testing.T) {
	gather := func(c prometheus.Collector) map[string]float64 {
		registry, values := prometheus.NewPedanticRegistry(), map[string]float64{}
		registry.MustRegister(c)
		for _, family := range fake.Must(registry.Gather()) {
			m := family.GetMetric()[0]
			values[family.GetName()+" "+family.GetType().String()] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
		return values
	}
	library := collectors.NewProcessCollector(collectors.ProcessCollectorOpts{})
	before, ours, after := gather(library), gather(newProcessCollector()), gather(library)
	if len(ours) != len(before) {
		t.Errorf("got %v, want %v", ours, before)
	}
	for name := range before {
		// Memory and descriptors also move in between.
		low, high := math.Min(before[name], after[name])/2-2, math.Max(before[name], after[name])*2+2
		if value, found := ours[name]; !found || value < low || value > high {
			t.Errorf("%s is %v, and the library gave %v and %v", name, value, before[name], after[name])
		}
	}
	if name := "process_start_time_seconds GAUGE"; math.Abs(ours[name]-before[name]) > 1 {
		t.Errorf("%s is %v, want %v", name, ours[name], before[name])
	}
}

func TestIPOctets(t *testing.T) {
	in, out := ipOctets("TcpExt: A B\nTcpExt: 1 2\nIpExt: InNoRoutes InOctets OutOctets\nIpExt: 0 30 40\nMPTcpExt: C\nMPTcpExt: 5\n")
	if in != 30 || out != 40 {
		t.Errorf("got %v and %v", in, out)
	}
	if in, out := ipOctets("IpExt: InOctets OutOctets\n"); in != 0 || out != 0 {
		t.Errorf("with no values, got %v and %v", in, out)
	}
}
