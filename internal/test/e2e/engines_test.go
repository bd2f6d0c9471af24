//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const prometheusURL = "http://127.0.0.1:9090"

// engine scrapes, evaluates rules and answers queries. Each has ports of its own, so they can run side by side.
type engine struct {
	name, url string
	start     func(t *testing.T, setup engineSetup)
}

type engineSetup struct {
	dir string
	// scrapeConfig is the keys global and scrape_configs of a Prometheus configuration.
	scrapeConfig string
	rules        string
	// lookback is how long a sample counts, and alertmanager is an address or "".
	lookback, alertmanager string
}

func engines() []engine {
	return []engine{
		{"Prometheus", prometheusURL, func(t *testing.T, s engineSetup) {
			config := fmt.Sprintf("%s\nrule_files: [%q]\n", s.scrapeConfig, s.rules)
			if s.alertmanager != "" {
				config += fmt.Sprintf("alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}\n", s.alertmanager)
			}
			startPrometheus(t, fake.Disk{Dir: s.dir}.Write("prometheus.yml", config), "--query.lookback-delta="+s.lookback)
		}},
		{"VictoriaMetrics", "http://127.0.0.1:8428", func(t *testing.T, s engineSetup) {
			start(t, exec.Command("victoria-metrics", "-httpListenAddr=127.0.0.1:8428", "-storageDataPath="+filepath.Join(s.dir, "data"),
				"-promscrape.config="+fake.Disk{Dir: s.dir}.Write("scrape.yml", s.scrapeConfig), "-promscrape.config.strictParse=false",
				"-promscrape.fileSDCheckInterval=1s", "-search.latencyOffset=2s", "-search.disableCache"))
			notifier := "-notifier.blackhole"
			if s.alertmanager != "" {
				notifier = "-notifier.url=http://" + s.alertmanager
			}
			start(t, exec.Command("vmalert", "-httpListenAddr=127.0.0.1:8880", "-rule="+s.rules, notifier, "-evaluationInterval=1s",
				"-datasource.url=http://127.0.0.1:8428", "-datasource.queryStep="+s.lookback, "-rule.evalDelay=3s",
				"-remoteWrite.url=http://127.0.0.1:8428", "-remoteWrite.flushInterval=200ms"))
		}},
	}
}

func startPrometheus(t *testing.T, config string, args ...string) {
	start(t, exec.Command("prometheus3", append(args, "--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address=127.0.0.1:9090")...))
}

// query returns the values of a query's result by some of their labels, joined with slashes. A failure gives none.
func query(t *testing.T, base, promql string, labels ...string) map[string]float64 {
	var reply struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]json.RawMessage
			}
		}
	}
	_ = json.Unmarshal([]byte(get(t, base+"/api/v1/query?query="+url.QueryEscape(promql))), &reply)
	values := map[string]float64{}
	for _, series := range reply.Data.Result {
		var key []string
		for _, label := range labels {
			key = append(key, series.Metric[label])
		}
		if value := fake.Must(strconv.ParseFloat(strings.Trim(string(series.Value[1]), `"`), 64)); !math.IsNaN(value) {
			values[strings.Join(key, "/")] += value
		}
	}
	return values
}

// awaitNumber waits until a query gives a value that is a number.
func awaitNumber(t *testing.T, base, promql string) {
	t.Helper()
	fake.Eventually(t, promql, func() bool { return len(query(t, base, promql)) > 0 })
}
