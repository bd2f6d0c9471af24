//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const prometheusURL = "http://127.0.0.1:9090"

func startPrometheus(t *testing.T, config string, args ...string) {
	start(t, exec.Command("prometheus", append(args, "--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address=127.0.0.1:9090")...))
}

// awaitNumber waits until a query gives a value that is a number.
func awaitNumber(t *testing.T, query string) {
	t.Helper()
	number := regexp.MustCompile(`"value":\[[\d.]+,"\d`)
	fake.Eventually(t, query, func() bool {
		return number.MatchString(get(t, prometheusURL+"/api/v1/query?query="+url.QueryEscape(query)))
	})
}

func TestPrometheusScrapesOverTLS(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["eks"])
	certificate := w.CA.Issue("")
	start(t, exporter(w, "--web.config.file="+w.Write("web.yml", fmt.Sprintf("tls_server_config: {cert_file: %s, key_file: %s}\nbasic_auth_users: {prom: %q}",
		w.Write("tls.crt", fake.CertificatePEM(certificate.Leaf)), w.Write("tls.key", fake.KeyPEM(certificate.PrivateKey)),
		fake.Must(bcrypt.GenerateFromPassword([]byte(fake.Secret), bcrypt.MinCost))))))
	job := func(name, password string) string {
		return fmt.Sprintf("- {job_name: %s, scheme: https, tls_config: {ca_file: ca.pem}, basic_auth: {username: prom, password: %s}, "+
			"static_configs: [{targets: ['127.0.0.1:19637']}]}\n", name, password)
	}
	startPrometheus(t, w.Write("prometheus.yml", "global: {scrape_interval: 1s}\nscrape_configs:\n"+job("right", fake.Secret)+job("wrong", "guess")))
	awaitNumber(t, `cloud_provider_info{job="right", provider="eks", cluster="Payments", zone="eu-west-1b"}`)
	awaitNumber(t, `up{job="wrong"} == 0`)
}

func TestRulesAndScrapeConfig(t *testing.T) {
	run(t, "", append([]string{"promtool", "test", "rules"}, fake.Must(filepath.Glob("examples/prometheus/*_test.yml"))...)...)
	start(t, exec.Command("prometheus-kubernetes", "--config.file=examples/prometheus/prometheus.yml",
		"--storage.tsdb.path="+t.TempDir(), "--web.listen-address=127.0.0.1:9090"))
	await(t, prometheusURL+"/api/v1/rules", "cluster:spot_cores:ratio")
}

// startDemo returns what the demo prints.
func startDemo(t *testing.T, args ...string) string {
	d := start(t, exec.Command(built("demo"), args...))
	fake.Eventually(t, "the demo", func() bool { return strings.Contains(d.log.String(), "Ctrl-C") })
	return d.log.String()
}

type dashboardFile struct {
	Panels []struct {
		Title   string
		Targets []struct{ Expr string }
	}
	Templating struct {
		List []struct{ Name, Type, Query, AllValue string }
	}
}

func readDashboard(t *testing.T) (dashboard dashboardFile) {
	if err := json.Unmarshal(fake.Must(os.ReadFile("examples/chart/files/dashboard.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	return dashboard
}

func TestDashboardOnTheDemoFleet(t *testing.T) {
	dashboard := readDashboard(t)
	for name, c := range map[string]struct{ demo, prometheus []string }{
		"short labels, classic histograms":   {},
		"prefixed labels, native histograms": {[]string{"--metrics.prefix-labels"}, []string{"--enable-feature=native-histograms"}},
	} {
		t.Run(name, func(t *testing.T) {
			startPrometheus(t, regexp.MustCompile(`--config.file=(\S+)`).FindStringSubmatch(startDemo(t, c.demo...))[1], c.prometheus...)
			awaitNumber(t, `count(node:cloud_provider_info:latest) == 10`)
			awaitNumber(t, documented(t, "notices.md", "Alerts and queries", "promql")+" == 1")
			awaitNumber(t, `count(node:cloud_provider_info:latest{cloud_cluster="Payments", cloud_zone="eu-west-1b"}) == 2`)
			awaitNumber(t, `count(ALERTS) == 1 and on () ALERTS{alertname="CloudProviderDetectionFailing", job=~".*/azure"}`)

			var all []string
			for _, v := range dashboard.Templating.List {
				if v.Type == "query" {
					series, label, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(v.Query, "label_values("), ")"), ", ")
					awaitNumber(t, series+"{"+label+`!=""}`)
					all = append(all, `"$`+v.Name+`"`, strconv.Quote(v.AllValue))
				}
			}
			queries := 0
			for _, panel := range dashboard.Panels {
				for _, target := range panel.Targets {
					awaitNumber(t, strings.NewReplacer(all...).Replace(target.Expr))
					queries++
				}
			}
			if t.Logf("%d queries", queries); queries == 0 || len(all) == 0 {
				t.Error("the dashboard was not understood")
			}
		})
	}
}
