// Command rules measures what a rules file costs Prometheus, for 1,000 nodes among 30,000 other targets.
//
//	rules PROMETHEUS PROMTOOL RULES_FILE
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	nodes, podsPerNode = 1000, 30
	interval           = 15 * time.Second
	warmUp, measured   = 4, 9 // evaluations
	api                = "http://127.0.0.1:9090/api/v1/"
)

// nodeSeries returns the series of one node's exporter and node_exporter that rules read, each with its value.
func nodeSeries(n int) []string {
	address := fmt.Sprintf(`instance="10.0.%d.%d:9100"`, n/250, n%250)
	target := `job="cloud_provider_exporter",` + address
	machine := fmt.Sprintf(`%s,node="node-%d",provider="eks",cloud="aws",cloud_cluster="shop",cloud_region="r",cloud_zone="r%d",`+
		`instance_type="m7g.large",account_id="1"`, target, n, n%3)
	return []string{
		fmt.Sprintf(`cloud_provider_instance_info{%s,instance_id="i-%d",capacity_type="spot",node_pool="p",image_id="ami-1"} 1`, machine, n),
		"cloud_provider_info{" + machine + "} 1",
		"cloud_provider_source_info{" + target + `,field="cluster",source="node"} 1`,
		"cloud_provider_detection_success{" + target + "} 1",
		fmt.Sprintf("cloud_provider_detection_last_success_timestamp_seconds{%s} %d", target, time.Now().Unix()),
		"cloud_provider_exporter_config_last_reload_successful{" + target + "} 1",
		"up{" + target + "} 1",
		`up{job="node",` + address + "} 1",
		fmt.Sprintf(`node_uname_info{job="node",%s,nodename="node-%d"} 1`, address, n),
	}
}

// history returns the last hour of the nodes' series as OpenMetrics, so that the rules' windows are full.
func history() string {
	var text strings.Builder
	end := time.Now().Add(-interval)
	for n := range nodes {
		for _, series := range nodeSeries(n) {
			for at := end.Add(-time.Hour); at.Before(end); at = at.Add(2 * interval) {
				fmt.Fprintln(&text, series, at.Unix())
			}
		}
	}
	return text.String() + "# EOF\n"
}

// servePage stands for every target at once. Its labels are honoured.
func servePage(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for n := range nodes {
		fmt.Fprintln(w, strings.Join(nodeSeries(n), "\n"))
		for pod := range podsPerNode {
			fmt.Fprintf(w, "up{job=\"app-%d\",instance=\"pod-%d-%[1]d:80\",node=\"node-%[2]d\"} 1\n", pod, n)
		}
	}
}

func ask[T any](path string) T {
	return fake.Must(fetch.JSON[struct{ Data T }](context.Background(), fake.Client(), fetch.Request{URL: api + path})).Data
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: rules PROMETHEUS PROMTOOL RULES_FILE")
	}
	w := fake.Start(fake.Machine{}, fake.Must(os.MkdirTemp("", "rules")))
	defer os.RemoveAll(w.Dir)
	fake.Must(exec.Command(os.Args[2], "tsdb", "create-blocks-from", "openmetrics", w.Write("history", history()), w.Path("data")).Output())
	config := w.Write("prometheus.yml", fmt.Sprintf("global: {scrape_interval: %s, evaluation_interval: %[1]s}\nrule_files: [%q]\n"+
		"scrape_configs: [{job_name: all, honor_labels: true, static_configs: [{targets: [%q]}]}]",
		interval, fake.Must(filepath.Abs(os.Args[3])), w.Listen(nil, http.HandlerFunc(servePage))))
	prometheus := exec.Command(os.Args[1], "--config.file="+config, "--storage.tsdb.path="+w.Path("data"), "--web.listen-address=127.0.0.1:9090")
	fake.Must(0, prometheus.Start())
	defer func() { _ = prometheus.Process.Kill() }()

	time.Sleep(warmUp * interval)
	times := make([]float64, measured)
	for i := range times {
		time.Sleep(interval)
		for _, group := range ask[struct {
			Groups []struct{ EvaluationTime float64 }
		}]("rules").Groups {
			times[i] += group.EvaluationTime
		}
	}
	slices.Sort(times)
	recorded := ask[struct{ Result []struct{} }]("query?query=" + url.QueryEscape(`{__name__=~".+:.+"}`)).Result
	fmt.Printf("%d recorded series. An evaluation of all groups takes %.0f ms, the median of %d.\n", len(recorded), 1e3*times[measured/2], measured)
}
