//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// evicted is the minute at which a spot machine goes, and another machine's address is reused.
const evicted = 15

func changingFleet() []machine {
	const failing = "cloud_provider_detection_success 0\ncloud_provider_notice_poll_success 0\ncloud_provider_detection_last_success_timestamp_seconds 1"
	reboot := func(in time.Duration) string {
		return fmt.Sprintf("cloud_provider_notice_pending{kind=\"reboot\"} 1\ncloud_provider_notice_deadline_timestamp_seconds{kind=\"reboot\"} %d", time.Now().Add(in).Unix())
	}
	machines := []machine{
		{name: "steady", zone: "a", capacity: "on-demand", cores: 1, errorRatio: 0.1},
		{name: "spot", zone: "b", capacity: "spot", cores: 2, errorRatio: 0.44, gone: evicted},
		{name: "textfile", zone: "c", cores: 3, textfile: true},
		{name: "old", instance: "reused", zone: "old", cores: 4, gone: evicted},
		{name: "new", instance: "reused", zone: "new", cores: 4, born: evicted + 1},
		{name: "bare", cores: 5, noExporter: true},
		{name: "failing", zone: "a", metrics: failing, flaky: true},
		{name: "soon", zone: "a", metrics: reboot(10 * time.Minute), flaky: true},
		{name: "later", zone: "a", metrics: reboot(9 * 24 * time.Hour)},
	}
	for i := range 12 {
		machines = append(machines, machine{name: fmt.Sprint("many-", i), cluster: "many", zone: "a", metrics: failing})
	}
	// At any time over ten of these are failing, but none for long.
	for i := range 160 {
		born := float64(i) / 4
		machines = append(machines, machine{name: fmt.Sprint("churn-", i), cluster: "churn", zone: "a", metrics: failing, born: born, gone: born + 3})
	}
	return machines
}

// startAlertmanager returns a function that lists the notifications so far.
func startAlertmanager(t *testing.T, w *fake.World, address string) func() []string {
	var mu sync.Mutex
	var received []string
	webhook := w.Listen(nil, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct {
			Alerts []struct {
				Status              string
				Labels, Annotations fake.Labels
			}
		}
		fake.Must(0, json.NewDecoder(r.Body).Decode(&message))
		mu.Lock()
		defer mu.Unlock()
		for _, a := range message.Alerts {
			l := a.Labels
			received = append(received, fmt.Sprintf("%s %s %s in %s/%s/%s/%s: %s", a.Status, l["severity"], l["alertname"],
				l["account_id"], l["cloud_cluster"], l["cloud_region"], l["cloud_zone"], a.Annotations["summary"]))
		}
	}))
	config := w.Write("alertmanager.yml", fmt.Sprintf("route: {receiver: test, group_by: ['...'], group_wait: 0s, group_interval: 1s}\n"+
		"receivers: [{name: test, webhook_configs: [{url: 'http://%s'}]}]", webhook))
	// Debian's build looks for its templates under /usr/share.
	program := fake.Must(filepath.EvalSymlinks(fake.Must(exec.LookPath("prometheus-alertmanager"))))
	start(t, exec.Command("unshare", "--mount", "sh", "-c", `mount --bind "${0%/bin/*}/share" /usr/share && exec "$0" "$@"`, program,
		"--config.file="+config, "--storage.path="+w.Path("alertmanager"), "--web.listen-address="+address, "--cluster.listen-address="))
	await(t, "http://"+address+"/-/ready", "OK")
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(slices.Values(received))
	}
}

// awaitValues waits until a query gives these values, within a tenth, by the labels.
func awaitValues(t *testing.T, e engine, promql string, want map[string]float64, labels ...string) {
	t.Helper()
	var got map[string]float64
	defer func() {
		if t.Failed() {
			t.Logf("got %v, want %v", got, want)
		}
	}()
	fake.Eventually(t, promql, func() bool {
		got = query(t, e.url, promql, labels...)
		return maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= b/10 })
	})
}

func TestRulesOnAChangingFleet(t *testing.T) {
	recipe := func(heading string) string { return faster(documented(t, "querying.md", heading, "promql")) }
	ofJob := func(job, promql string) string {
		return strings.NewReplacer("http_requests_total{", `http_requests_total{job="`+job+`",`, "http_requests_total[", `http_requests_total{job="`+job+`"}[`).Replace(promql)
	}
	cpu, byImage := recipe("CPU by zone"), recipe("Nodes by image")
	errorRatios := []string{ofJob("app", recipe("Errors by zone and spot")), ofJob("app-without-node", recipe("Errors without a node label"))}
	// The exporter's job keeps only the series that the docs say are enough.
	keep := strings.ReplaceAll(documented(t, "querying.md", "Fewer series", "yaml"), "\n", "\n    ")

	for i, e := range engines() {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			w := fake.StartFor(t, fake.Machine{})
			alertmanager := fmt.Sprint("127.0.0.1:", 9093+i)
			notifications := startAlertmanager(t, w, alertmanager)

			f := fleet{machines: changingFleet(), began: time.Now()}
			address, targets := w.Listen(nil, f), w.Path("targets.json")
			f.writeTargets(targets, address)
			var discovering sync.WaitGroup
			t.Cleanup(discovering.Wait)
			discovering.Go(func() {
				for ; t.Context().Err() == nil; time.Sleep(minute / 4) {
					f.writeTargets(targets, address)
				}
			})
			job := func(name, action, more string) string {
				return fmt.Sprintf("  - job_name: %s\n    honor_labels: true\n    file_sd_configs: [{files: [%q]}]\n"+
					"    relabel_configs: [{source_labels: [job], regex: cloud_provider_exporter, action: %s}]\n    %s\n", name, targets, action, more)
			}
			e.start(t, engineSetup{
				dir: w.Dir, lookback: faster("5m"), alertmanager: alertmanager,
				rules:        w.Write("rules.yml", faster(string(fake.Must(os.ReadFile("examples/chart/files/rules.yml"))))),
				scrapeConfig: "global: {scrape_interval: 500ms, evaluation_interval: 1s}\nscrape_configs:\n" + job("exporter", "keep", keep) + job("others", "drop", ""),
			})

			awaitValues(t, e, cpu, map[string]float64{"a": 1, "b": 2, "c": 3, "old": 4, "": 5}, "cloud_zone")
			awaitValues(t, e, byImage+` and on (image_id) cloud_provider_instance_info{capacity_type!=""}`, map[string]float64{"ami-spot": 1, "ami-on-demand": 1}, "image_id")

			// Once the evicted pod has gone, its errors still count for as long as they are in the window.
			fake.Eventually(t, "the eviction", func() bool { return f.minutes() > evicted })
			const evictedPodHasGone = ` unless on () kube_pod_info{node="spot"}`
			for _, ratio := range errorRatios {
				awaitValues(t, e, "("+ratio+")"+evictedPodHasGone, map[string]float64{"a/on-demand": 0.1, "b/spot": 0.44}, "cloud_zone", "capacity_type")
			}
			awaitValues(t, e, cpu, map[string]float64{"a": 1, "c": 3, "new": 4, "": 5}, "cloud_zone")

			want := []string{
				"firing info CloudProviderNodeUnknown in ///: 1 of node_exporter's targets get no cloud labels.",
				"firing info CloudProviderRebootOrTerminationScheduled in 012/shop/r/a: The cloud has scheduled a reboot of later.",
				"firing warning CloudProviderDetectionFailing in 012/shop/r/: Detection is failing on 12 machines.",
				"firing warning CloudProviderDetectionFailing in 012/shop/r/a: Detection is failing on failing.",
				"firing warning CloudProviderRebootOrTerminationScheduled in 012/shop/r/a: The cloud has scheduled a reboot of soon.",
			}
			// The first of these takes the longest, so any false alert has come by then.
			fake.Eventually(t, "the last alert", func() bool { return slices.Contains(notifications(), want[0]) })
			got := notifications()
			// The alert for the fleet fires at eleven machines, and the twelfth may come one evaluation later.
			if i := slices.Index(got, strings.Replace(want[2], "12 machines", "11 machines", 1)); i >= 0 {
				got[i] = want[2]
			}
			if !slices.Equal(got, want) {
				t.Errorf("Alertmanager sent:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestRuleUnitTests(t *testing.T) {
	run(t, "", append([]string{"promtool", "test", "rules"}, fake.Must(filepath.Glob("examples/prometheus/*_test.yml"))...)...)
}

func TestMixin(t *testing.T) {
	dir := t.TempDir()
	run(t, "", "jsonnet", "--string", "--multi", dir, "examples/chart/files/generate.jsonnet")
	for _, name := range []string{"rules.yml", "dashboard.json"} {
		run(t, "", "cmp", filepath.Join(dir, name), "examples/chart/files/"+name) // if this fails, run make generate
	}

	const configured = `local m = (import 'examples/chart/files/mixin.libsonnet') + {_config+:: {clusterLabel: 'site',
		cloudProviderExporterSelector: 'job="mine"', nodeExporterSelector: 'job="hosts"', cloudProviderRunbookURL: 'https://wiki.example'}}; `
	for _, jsonnet := range []string{"jsonnet", "jsonnet-cpp"} {
		rules := run(t, "", jsonnet, "-e", configured+"{groups: m.prometheusRules.groups + m.prometheusAlerts.groups}")
		run(t, "", "promtool", "check", "rules", fake.Disk{Dir: dir}.Write("configured.yml", rules))
		for _, text := range []string{rules, run(t, "", jsonnet, "-e", configured+"m.grafanaDashboards")} {
			wantAll(t, text, "on (site, instance)", `up{job=\"mine\"}`, `node_uname_info{job=\"hosts\"`, "https://wiki.example")
			for _, left := range []string{"(cluster", "{cluster", " cluster=", "cloud.provider", "github.com"} {
				if strings.Contains(text, left) {
					t.Errorf("%s leaves the default %q", jsonnet, left)
				}
			}
		}
	}
}
