package app

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/procfs"
)

// processCollector gives the series of client_golang's process collector for
// less CPU. That one parses /proc/stat, the limits and every network counter
// anew for each scrape, which is half of what a scrape of this exporter costs.
type processCollector struct {
	startTime func() (float64, error)

	cpu, virtual, resident, started, openFiles, maxFiles, maxVirtual, received, sent *prometheus.Desc
}

func newProcessCollector() prometheus.Collector {
	desc := func(name, help string) *prometheus.Desc { return prometheus.NewDesc("process_"+name, help, nil, nil) }
	return processCollector{
		startTime: sync.OnceValues(func() (float64, error) {
			self, err := procfs.Self()
			if err != nil {
				return 0, err
			}
			stat, err := self.Stat()
			if err != nil {
				return 0, err
			}
			return stat.StartTime()
		}),
		cpu:        desc("cpu_seconds_total", "CPU time that the process has used, in user and system mode."),
		virtual:    desc("virtual_memory_bytes", "Size of the process's virtual memory."),
		resident:   desc("resident_memory_bytes", "Size of the process's resident memory."),
		started:    desc("start_time_seconds", "When the process started, in seconds since the epoch."),
		openFiles:  desc("open_fds", "File descriptors that are open."),
		maxFiles:   desc("max_fds", "The limit on open file descriptors."),
		maxVirtual: desc("virtual_memory_max_bytes", "The limit on virtual memory."),
		received:   desc("network_receive_bytes_total", "Bytes received in the process's network namespace."),
		sent:       desc("network_transmit_bytes_total", "Bytes sent in the process's network namespace."),
	}
}

// Describe implements prometheus.Collector.
func (c processCollector) Describe(ch chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.cpu, c.virtual, c.resident, c.started, c.openFiles, c.maxFiles, c.maxVirtual, c.received, c.sent} {
		ch <- desc
	}
}

// Collect leaves out what cannot be read.
func (c processCollector) Collect(ch chan<- prometheus.Metric) {
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, err error) {
		if err == nil {
			ch <- prometheus.MustNewConstMetric(desc, kind, value)
		}
	}
	self, err := procfs.Self()
	if err != nil {
		return
	}
	stat, err := self.Stat()
	send(c.cpu, prometheus.CounterValue, stat.CPUTime(), err)
	send(c.virtual, prometheus.GaugeValue, float64(stat.VirtualMemory()), err)
	send(c.resident, prometheus.GaugeValue, float64(stat.ResidentMemory()), err)

	started, err := c.startTime()
	send(c.started, prometheus.GaugeValue, started, err)
	open, err := self.FileDescriptorsLen()
	send(c.openFiles, prometheus.GaugeValue, float64(open), err)

	var limit syscall.Rlimit
	err = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	send(c.maxFiles, prometheus.GaugeValue, float64(limit.Cur), err)
	err = syscall.Getrlimit(syscall.RLIMIT_AS, &limit)
	send(c.maxVirtual, prometheus.GaugeValue, float64(limit.Cur), err)

	netstat, err := os.ReadFile("/proc/self/net/netstat")
	received, sent := ipOctets(string(netstat))
	send(c.received, prometheus.CounterValue, received, err)
	send(c.sent, prometheus.CounterValue, sent, err)
}

// ipOctets reads two counters from netstat, where a line of names is followed by a line of values.
func ipOctets(netstat string) (in, out float64) {
	_, section, _ := strings.Cut(netstat, "IpExt:")
	names, values, _ := strings.Cut(section, "IpExt:")
	columns, numbers := strings.Fields(names), strings.Fields(values)
	counter := func(name string) (n float64) {
		if i := slices.Index(columns, name); i >= 0 && i < len(numbers) {
			n, _ = strconv.ParseFloat(numbers[i], 64) // 0 if it is no number
		}
		return n
	}
	return counter("InOctets"), counter("OutOctets")
}
