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

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Status is the result of the command show. Its JSON is a public format.
type Status struct {
	// Agree is set if every running service has the same HTTPS proxy.
	Agree    bool            `json:"agree"`
	Services []ServiceStatus `json:"services"`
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
func (h Host) Show(ctx context.Context) (Status, error) {
	services, err := h.find(ctx)
	status := Status{Services: []ServiceStatus{}}
	for _, s := range services {
		status.Services = append(status.Services, s.status()...)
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

// status has a second row for an embedded containerd that pulls through another proxy.
func (s service) status() []ServiceStatus {
	now, next := s.now.proxy(), s.next.proxy()
	if s.docker {
		now, next = s.dockerd.over(s.now), s.dockerd.over(s.next)
		// The daemon masks the password, so its answer is used only where the files have changed since its start.
		if said := s.dockerd.inForce; said != nil && settingOf(*said) != settingOf(now) {
			now = *said
		}
	}
	rows := []ServiceStatus{s.row(s.name, now, next)}
	if s.embedsContainerd {
		pulls := s.child
		if pulls == nil {
			pulls = s.now.forContainerd()
		}
		// k3s adds the cluster's ranges to its child's list, so that differs in any case.
		childNow, childNext := s.now.forContainerd().proxy(), s.next.forContainerd().proxy()
		childNow.HTTPS = pulls.get("HTTPS_PROXY")
		if childNow != now || childNext != next {
			rows = append(rows, s.row(s.name+"/containerd", childNow, childNext))
		}
	}
	return rows
}

func (s service) row(name string, now, next fetch.Proxy) ServiceStatus {
	if !s.running {
		return ServiceStatus{Service: name, Setting: settingOf(next)}
	}
	row := ServiceStatus{Service: name, Running: true, Setting: settingOf(now)}
	if now.HTTPS != next.HTTPS || now.NoProxy != next.NoProxy {
		row.AfterRestart = new(settingOf(next))
	}
	return row
}

func settingOf(p fetch.Proxy) Setting {
	items := strings.Split(p.NoProxy, ",")
	for i, item := range items { // a URL with a password may have been put there by mistake
		items[i] = item[strings.LastIndexByte(item, '@')+1:]
	}
	return Setting{Proxy: label(p.HTTPS), NoProxy: strings.Join(items, ",")}
}

func (s Setting) String() string {
	list := strconv.QuoteToGraphic(s.NoProxy)
	return cmp.Or(s.Proxy, fact.Direct) + "\n    NO_PROXY: " + cmp.Or(list[1:len(list)-1], "none")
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
	switch {
	case len(s.Services) == 0:
		return "None of the services that host-proxy knows is installed.\n"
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
