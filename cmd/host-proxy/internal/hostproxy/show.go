package hostproxy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Status is the result of the command show. Its JSON is a public format.
type Status struct {
	// Agree is set if every running service has the same HTTPS proxy.
	Agree    bool            `json:"agree"`
	Services []ServiceStatus `json:"services"`
	// Unfinished is set while a set or an undo has begun, and has neither succeeded nor been rolled back.
	Unfinished bool `json:"unfinished"`
	// Unknown names the installations that host-proxy sees, but does not know.
	Unknown []string `json:"unknown,omitempty"`
}

// ServiceStatus is the proxy of one service. For one that is not running, it is what a start would give.
type ServiceStatus struct {
	Service string `json:"service"`
	Running bool   `json:"running"`
	Setting
	// AfterRestart is nil unless a restart would give another proxy, password or list.
	AfterRestart *Setting `json:"after_restart,omitempty"`
}

// Setting is a proxy without its password.
type Setting struct {
	// Proxy is scheme://host:port of the HTTPS proxy, or empty for none.
	Proxy   string `json:"proxy"`
	NoProxy string `json:"no_proxy"`
}

// Show returns the proxy of each installed service.
func Show(ctx context.Context, h host.Host) (Status, error) {
	m, err := look(ctx, h)
	// A journal that cannot be read is for set and undo to report.
	j, _ := readJournal(h)
	status := Status{Services: []ServiceStatus{}, Unknown: m.unknown, Unfinished: j.Unfinished != nil}
	for _, s := range m.services {
		status.Services = append(status.Services, s.rows()...)
	}
	var proxies []string
	for _, s := range status.Services {
		if s.Running {
			proxies = append(proxies, s.Proxy)
		}
	}
	status.Agree = len(slices.Compact(proxies)) <= 1
	return status, err
}

// rows has one more for each of the service's programs that has another proxy, such as an embedded containerd.
func (s service) rows() []ServiceStatus {
	// A main process that has no proxy may be a wrapper, or may have overwritten its variables.
	running := slices.DeleteFunc(slices.Clone(s.processes), func(p process) bool { return p.env.urls() == nil })
	running = append(running, s.processes[:min(1, len(s.processes))]...)
	var now environment
	if len(running) > 0 && (s.Up() || s.MainPID != 0) {
		now = running[0].env
	}
	rows := []ServiceStatus{newRow(s.ShortName(), now, s.next.env)}
	add := func(program string, now, next environment) {
		name := s.ShortName() + "/" + printable(program)
		if !slices.ContainsFunc(rows, func(row ServiceStatus) bool { return row.Service == name }) {
			rows = append(rows, newRow(name, now, next))
		}
	}
	for _, p := range running {
		if https := p.env.get("HTTPS_PROXY"); now != nil && https != "" && https != now.get("HTTPS_PROXY") {
			var next environment // what a script sets is not known
			if s.embedsContainerd && p.name == "containerd" {
				// k3s adds the cluster's ranges to its child's list, so that differs in any case.
				p.env, next = now.forContainerd().overriddenBy(fetch.Proxy{HTTPS: https}), s.next.env.forContainerd()
			}
			add(p.name, p.env, next)
		}
	}
	differs := func(e environment) bool { return e.forContainerd().proxy() != e.proxy() }
	if s.embedsContainerd && (differs(now) || differs(s.next.env)) {
		add("containerd", now.forContainerd(), s.next.env.forContainerd())
	}
	return rows
}

// newRow takes nil as now for a service that is not running, and as next where that is not known.
func newRow(name string, now, next environment) ServiceStatus {
	if now == nil {
		return ServiceStatus{Service: name, Setting: settingOf(next.proxy())}
	}
	row := ServiceStatus{Service: name, Running: true, Setting: settingOf(now.proxy())}
	changes := now.get("HTTPS_PROXY") != next.get("HTTPS_PROXY") || now.get("NO_PROXY") != next.get("NO_PROXY")
	if next != nil && changes {
		row.AfterRestart = new(settingOf(next.proxy()))
	}
	return row
}

func printable(text string) string {
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}

func settingOf(p fetch.Proxy) Setting {
	// Another line, with a token or a password, may have run into the list. A password may hold a comma.
	list := p.NoProxy
	if i := strings.IndexAny(list, "=@"); i >= 0 {
		if scheme := strings.Index(list, "://"); scheme >= 0 {
			i = min(i, scheme)
		}
		list = list[:strings.LastIndexByte(list[:i], ',')+1] + "..."
	}
	return Setting{Proxy: label(p.HTTPS), NoProxy: list}
}

func (s Setting) String() string {
	return cmp.Or(s.Proxy, fact.Direct) + "\n    NO_PROXY: " + cmp.Or(printable(s.NoProxy), "none")
}

// Formats returns the names that Write accepts, the default first.
func Formats() []string {
	return []string{"text", "json", "prometheus"}
}

// Write writes the status in the named format.
func (s Status) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return json.NewEncoder(w).Encode(s)
	case "prometheus":
		return s.writeMetrics(w)
	default:
		_, err := io.WriteString(w, s.String())
		return err
	}
}

func (s Status) String() string {
	var text strings.Builder
	for _, row := range s.Services {
		if row.Running {
			fmt.Fprintf(&text, "%s: %s\n", row.Service, row.Setting)
		} else {
			fmt.Fprintf(&text, "%s: not running; would start with %s\n", row.Service, row.Setting)
		}
		if after := row.AfterRestart; after != nil && *after == row.Setting {
			text.WriteString("    A restart would give another user name or password.\n")
		} else if after != nil {
			fmt.Fprintf(&text, "    A restart would give %s\n", after)
		}
	}
	for _, name := range s.Unknown {
		fmt.Fprintf(&text, "%s: host-proxy does not know this installation\n", name)
	}
	switch {
	case s.Unfinished:
		return text.String() + "\nA set or an undo is unfinished. Unless it is still running, run it again.\n"
	case len(s.Services) == 0:
		return text.String() + "None of the services that host-proxy knows is installed.\n"
	case s.Agree:
		return text.String() + "\nThe running services agree on the HTTPS proxy.\n"
	default:
		return text.String() +
			"\nThe running services disagree on the HTTPS proxy. host-proxy set gives them all one.\n"
	}
}

func (s Status) writeMetrics(w io.Writer) error {
	info := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "cloud_provider_host_proxy_info",
		Help: "The HTTPS proxy that a service of the host is running with. It is empty for none.",
	}, []string{"service", "proxy"})
	for _, row := range s.Services {
		if row.Running {
			info.WithLabelValues(row.Service, row.Proxy).Set(1)
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(info)
	families, err := registry.Gather()
	if err == nil && len(families) > 0 {
		_, err = expfmt.MetricFamilyToText(w, families[0])
	}
	return err
}
