//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// minute is how long a minute of the rules lasts in a test.
const minute = 2 * time.Second

// faster shortens the durations in rules or a query.
func faster(text string) string {
	return regexp.MustCompile(`\b\d+[mh]\b`).ReplaceAllStringFunc(text, func(duration string) string {
		return fmt.Sprintf("%.0fs", fake.Must(time.ParseDuration(duration)).Minutes()*minute.Seconds())
	})
}

// machine is a made-up member of a fleet, with an exporter, a node_exporter and perhaps an application's pod.
type machine struct {
	name, cluster, zone, capacity string
	// instance is that of both exporters. The default is made from the name, but is not the host's name.
	instance string
	cores    float64
	// It exists from the minute born until the minute gone, or with 0 for ever.
	born, gone float64
	// metrics are what the exporter serves beside its labels.
	metrics string
	// errorRatio, if not 0, is that of the pod on it.
	errorRatio float64

	noExporter, textfile bool
	// flaky fails every sixth scrape of the exporter.
	flaky bool
}

// fleet serves its machines' metrics, and is Prometheus's HTTP service discovery for them.
type fleet struct {
	machines []machine
	began    time.Time
}

func (f fleet) minutes() float64 {
	return time.Since(f.began).Seconds() / minute.Seconds()
}

func (f fleet) exists(m machine) bool {
	return m.born <= f.minutes() && f.minutes() < cmp.Or(m.gone, math.Inf(1))
}

// writeTargets writes a file for file_sd_configs. The jobs app and app-without-node scrape the same pods.
func (f fleet) writeTargets(path, address string) {
	type group struct {
		Targets []string    `json:"targets"`
		Labels  fake.Labels `json:"labels"`
	}
	var groups []group
	add := func(job, page string, labels fake.Labels) {
		labels["job"], labels["__metrics_path__"] = job, page
		groups = append(groups, group{[]string{address}, labels})
	}
	add("kube-state-metrics", "/0/pods", fake.Labels{})
	for i, m := range f.machines {
		if !f.exists(m) {
			continue
		}
		page, instance := "/"+strconv.Itoa(i), cmp.Or(m.instance, "address-of-"+m.name)+":9100"
		add("node", page+"/node", fake.Labels{"cluster": m.cluster, "instance": instance})
		if !m.noExporter && !m.textfile {
			add("cloud_provider_exporter", page+"/exporter", fake.Labels{"cluster": m.cluster, "instance": instance, "pod": "exporter-" + m.name})
		}
		if m.errorRatio > 0 {
			add("app", page+"/app", fake.Labels{"namespace": "shop", "pod": "web-" + m.name, "node": m.name})
			add("app-without-node", page+"/app", fake.Labels{"namespace": "shop", "pod": "web-" + m.name})
		}
	}
	fake.Must(0, os.WriteFile(path+".new", fake.Must(json.Marshal(groups)), 0o600))
	fake.Must(0, os.Rename(path+".new", path))
}

func (f fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	number, page, _ := strings.Cut(r.URL.Path[1:], "/")
	m, seconds := f.machines[fake.Must(strconv.Atoi(number))], time.Since(f.began).Seconds()
	exporter := fmt.Sprintf(`cloud_provider_instance_info{node=%q,provider="eks",cloud="aws",account_id="012",cloud_cluster="shop",`+
		`cloud_region="r",cloud_zone=%q,capacity_type=%q,instance_id="i-%[1]s",image_id="ami-%[3]s"} 1`+"\n%s\n", m.name, m.zone, m.capacity, m.metrics)

	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	switch page {
	case "exporter":
		if m.flaky && int(2*seconds)%6 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, exporter)
	case "node":
		fmt.Fprintf(w, "node_uname_info{nodename=\"host-of-%s\"} 1\nnode_cpu_seconds_total{mode=\"user\"} %f\n", m.name, m.cores*seconds)
		if m.textfile {
			fmt.Fprint(w, exporter)
		}
	case "app":
		fmt.Fprintf(w, "http_requests_total{code=\"200\"} %f\nhttp_requests_total{code=\"503\"} %f\n", (1-m.errorRatio)*seconds, m.errorRatio*seconds)
	case "pods":
		for _, m := range f.machines {
			if f.exists(m) && m.errorRatio > 0 {
				fmt.Fprintf(w, "kube_pod_info{namespace=\"shop\",pod=\"web-%s\",node=%[1]q} 1\n", m.name)
			}
		}
	}
}
