//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func shippedRules() string {
	return fake.Must(filepath.Abs("examples/chart/files/rules.yml"))
}

// startDemo returns what the demo prints.
func startDemo(t *testing.T, args ...string) string {
	d := start(t, exec.Command(built("demo"), args...))
	fake.Eventually(t, "the demo", func() bool { return strings.Contains(d.log.String(), "Ctrl-C") })
	return d.log.String()
}

// withVariables sets one variable of the dashboard, and the others to All.
func withVariables(promql, name, value string) string {
	return regexp.MustCompile(`"\$\w+"`).ReplaceAllString(strings.ReplaceAll(promql, `"$`+name+`"`, `"`+value+`"`), `".*"`)
}

func TestDashboardOnTheDemoFleet(t *testing.T) {
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	fake.Must(0, json.Unmarshal(fake.Must(os.ReadFile("examples/chart/files/dashboard.json")), &dashboard))
	panels := map[string]string{}
	for _, panel := range dashboard.Panels {
		for i, target := range panel.Targets {
			panels[panel.Title+strings.Repeat("+", i)] = target.Expr
		}
	}

	w := fake.StartFor(t, fake.Machine{})
	_, jobs, _ := strings.Cut(string(fake.Must(os.ReadFile(regexp.MustCompile(`--config.file=(\S+)`).FindStringSubmatch(startDemo(t))[1]))), "scrape_configs:\n")
	jobs += "      - {targets: ['" + w.Listen(nil, fake.NodeExporter("no-exporter", 1)) + "']}\n"
	for _, e := range engines() {
		t.Run(e.name, func(t *testing.T) {
			e.start(t, engineSetup{
				dir: t.TempDir(), lookback: "5m", rules: shippedRules(), scrapeConfig: "global: {scrape_interval: 1s, evaluation_interval: 1s}\nscrape_configs:\n" + jobs,
			})
			for _, promql := range panels {
				awaitNumber(t, e.url, withVariables(promql, "", ""))
			}
			for _, v := range dashboard.Templating.List[1:] {
				parts := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(withVariables(v.Query, "", ""))
				awaitNumber(t, e.url, "count(count by ("+parts[2]+") ("+parts[1]+")) > 1")
			}
			for _, c := range []struct {
				panel, cloud string
				want         float64
			}{
				{"Nodes", ".*", 10}, {"Nodes", "aws", 3}, {"Spot share", "gcp", 1}, {"Named clusters", "gcp", 1},
				{"Other problems", "azure", 1}, {"Without labels", ".*", 1}, {"Without labels", "aws", 0},
				{"Spot interruptions in the last day", "aws", 1},
			} {
				awaitValues(t, e, withVariables(panels[c.panel], "cloud", c.cloud), map[string]float64{"": c.want})
			}
			awaitValues(t, e, documented(t, "querying.md", "Spot interruptions in the last day", "promql"), map[string]float64{"": 1})
		})
	}
}
