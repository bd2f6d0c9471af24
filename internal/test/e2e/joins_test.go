//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// panelQuery returns the query of a dashboard panel, with every variable set to All.
func panelQuery(t *testing.T, title string) string {
	for _, panel := range readDashboard(t).Panels {
		if panel.Title == title {
			return strings.NewReplacer("$provider", ".*", "$cloud_cluster", ".*", "$cloud_region", ".*", "$cloud", ".*", "$account_id", ".*").Replace(panel.Targets[0].Expr)
		}
	}
	t.Fatalf("no panel is named %q", title)
	return ""
}

// wantAlways fails the test unless a query has had a result in every second since a time.
func wantAlways(t *testing.T, since time.Time, query string) {
	t.Helper()
	body := get(t, fmt.Sprintf("%s/api/v1/query_range?step=1&start=%d&end=%d&query=%s",
		prometheusURL, since.Unix()+1, time.Now().Unix(), url.QueryEscape("absent("+query+")")))
	var reply struct {
		Status string
		Data   struct{ Result []json.RawMessage }
	}
	if err := json.Unmarshal([]byte(body), &reply); err != nil || reply.Status != "success" || len(reply.Data.Result) > 0 {
		t.Errorf("%s\nfails or is absent: %s", query, body)
	}
}

// promtool's tests cannot show this: there, a series that ends gets a stale marker only if the test gives one.
func TestJoinsOnARealPrometheus(t *testing.T) {
	machine := func(platform, name string) *fake.World {
		m := fake.Platforms()[platform]
		if name != "" {
			m.Name = name
		}
		return fake.StartFor(t, m)
	}
	serve := func(w *fake.World, host, zone string) *daemon {
		return start(t, exporter(w, "--web.listen-address="+host+":19637", "--zone="+zone))
	}
	node, textfile := machine("eks", ""), machine("azure", "")
	pod := serve(node, "127.0.0.21", "node")
	twin := serve(machine("aws", "web-1"), "127.0.0.12", "twin-aws")
	serve(machine("gcp", "web-1"), "127.0.0.13", "twin-gcp")
	textfiles := filepath.Dir(textfile.Write("prometheus/node-exporter/other.txt", ""))
	textfile.Args = append(textfile.Args, "--zone=textfile")
	output(t, shell(textfile, "mkdir /var/lib/cloud_provider_exporter\n"+documented(t, "outputs.md", "A VM beside node_exporter", "sh")))
	startNodeExporter(t, "127.0.0.14", textfiles)
	for _, host := range []string{"127.0.0.11", "127.0.0.12", "127.0.0.13", "127.0.0.15"} {
		startNodeExporter(t, host, t.TempDir())
	}

	data := t.TempDir()
	prometheus := func(podAddress string) *daemon {
		config := node.Write("prometheus.yml", fmt.Sprintf(`global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%[1]s/examples/chart/files/rules.yml, %[1]s/examples/prometheus/recipes.yml]
scrape_configs:
  - {job_name: cloud_provider_exporter, static_configs: [{targets: ["%s:19637", "127.0.0.12:19637"]}]}
  - {job_name: cloud_provider_exporter_gcp, static_configs: [{targets: ["127.0.0.13:19637"]}]}
  - job_name: node
    static_configs:
      - {targets: ["127.0.0.11:9100"], labels: {node: %q}}
      - {targets: ["127.0.0.12:9100"], labels: {node: web-1}}
      - {targets: ["127.0.0.13:9100", "127.0.0.14:9100", "127.0.0.15:9100"]}
`, fake.Must(os.Getwd()), podAddress, node.Name))
		return start(t, exec.Command("prometheus", "--config.file="+config, "--storage.tsdb.path="+data, "--web.listen-address=127.0.0.1:9090"))
	}

	byZone := documented(t, "querying.md", "Joins", "promql")
	// charged has a result when the zones hold exactly the CPU of the host.
	charged := func(query, zones, host string) string {
		return fmt.Sprintf(`abs(sum((%s) and on (cloud_zone) target:cloud_provider_info:join{cloud_zone=~%q})`+
			` - sum(rate(node_cpu_seconds_total{mode!~"idle|iowait|steal", instance="%s:9100"}[5m]))) < 1e-9`, query, zones, host)
	}
	always := []string{panelQuery(t, "Nodes") + " == 4", `node:cloud_provider_machines:count{node="web-1"} == 2`}
	for _, query := range []string{byZone, panelQuery(t, "Cores in use by zone")} {
		always = append(always, charged(query, "node|node-moved", "127.0.0.11"), charged(query, "twin-aws", "127.0.0.12"),
			charged(query, "twin-gcp", "127.0.0.13"), charged(query, "textfile", "127.0.0.14"), charged(query, "unknown", "127.0.0.15"))
	}

	first := prometheus("127.0.0.21")
	for _, query := range always {
		awaitNumber(t, query)
	}
	awaitNumber(t, "count(cloud_zone:node_cpu_busy:rate5m) == 5")
	awaitNumber(t, `ALERTS{alertname="CloudProviderDuplicateNodeName", node="web-1"}`)
	awaitNumber(t, `ALERTS{alertname="CloudProviderNodeUnknown", job="node"}`)
	since := time.Now()

	// While Prometheus is stopped, a pod gets a new address and a new label.
	_ = first.Process.Signal(syscall.SIGTERM)
	fake.Eventually(t, "Prometheus to stop", func() bool { return strings.Contains(first.log.String(), "See you next time") })
	_ = pod.Process.Signal(syscall.SIGTERM)
	serve(node, "127.0.0.22", "node-moved")
	prometheus("127.0.0.22")
	awaitNumber(t, charged(byZone, "node-moved", "127.0.0.11"))
	awaitNumber(t, `count(cloud_provider_info{provider="eks"}) == 2`) // the old series is still there

	_ = twin.Process.Signal(syscall.SIGTERM)
	awaitNumber(t, panelQuery(t, "Exporters down")+" == 1")
	awaitNumber(t, `count_over_time((up{instance="127.0.0.12:19637"} == 0)[1m:1s]) > 5`)

	for _, query := range always {
		wantAlways(t, since, query)
	}
	if rules := get(t, prometheusURL+"/api/v1/rules"); strings.Contains(rules, `"health":"err"`) || strings.Contains(rules, "error expanding template") {
		t.Errorf("a rule fails: %s", rules)
	}
}
