//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/sdk/resource"
	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// documented returns the first block of code in a language that follows a heading of a page in docs.
func documented(t *testing.T, page, heading, language string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)## " + heading + "\n.*?```" + language + "\n(.*?)```").FindSubmatch(fake.Must(os.ReadFile("docs/" + page)))
	if block == nil {
		t.Fatalf("%s has no %s under %q", page, language, heading)
	}
	return string(block[1])
}

// shell returns a command that runs a script in the world's directory, which also stands in for /etc and /var/lib.
func shell(w *fake.World, script string) *exec.Cmd {
	define := fmt.Sprintf("cloud_provider_exporter() { %s \"$@\" %s; }\n", built("cloud_provider_exporter"), strings.Join(w.Args, " "))
	cmd := exec.Command("sh", "-ec", define+strings.NewReplacer("/etc/", w.Dir+"/", "/var/lib/", w.Dir+"/").Replace(script))
	cmd.Dir, cmd.Env = w.Dir, append(w.Environ(), "PATH="+os.Getenv("PATH"))
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, out, &stderr)
	}
	return string(out)
}

func startNodeExporter(t *testing.T, host, textfiles string) {
	start(t, exec.Command("prometheus-node-exporter", "--web.listen-address="+host+":9100", "--collector.disable-defaults",
		"--collector.cpu", "--collector.uname", "--collector.textfile", "--collector.textfile.directory="+textfiles))
}

func TestServiceDiscovery(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["gke"])
	start(t, exporter(w))
	startNodeExporter(t, "127.0.0.1", t.TempDir())
	await(t, exporterURL+"/metrics", `cluster="checkout"`)
	startPrometheus(t, w.Write("prometheus.yml", "global: {scrape_interval: 1s}\n"+documented(t, "outputs.md", "Service discovery", "yaml")))
	awaitNumber(t, `node_cpu_seconds_total{instance="localhost:9100", provider="gke", cloud_cluster="checkout", cloud_zone!="", node="`+w.Name+`"}`)
}

func TestExternalLabels(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["eks"])
	w.Write("prometheus.yml", documented(t, "outputs.md", "Prometheus external labels", "yaml"))
	start(t, shell(w, documented(t, "outputs.md", "Prometheus external labels", "sh")))
	await(t, prometheusURL+"/api/v1/status/config", `cloud_region: eu-west-1\n    cloud_zone: eu-west-1b`)
}

func TestCloudInitCommands(t *testing.T) {
	var config struct{ Runcmd []string }
	if err := yaml.Unmarshal([]byte(documented(t, "outputs.md", "cloud-init", "yaml")), &config); err != nil {
		t.Fatal(err)
	}
	w := fake.StartFor(t, fake.Platforms()["eks"])
	wantAll(t, output(t, shell(w, strings.Join(config.Runcmd, "\n")+"\ncat /etc/motd")), "This is m7g.large in eu-west-1b.")
}

func TestOpenTelemetryVariable(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["eks"])
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", output(t, shell(w, documented(t, "outputs.md", "OpenTelemetry", "sh")+"printenv OTEL_RESOURCE_ATTRIBUTES")))
	wantAll(t, resource.Environment().String(), "cloud.platform=aws_eks", "cloud.availability_zone=eu-west-1b", "k8s.cluster.name=Payments")
}

func TestMixin(t *testing.T) {
	wantAll(t, run(t, "", "jsonnet", "-e", `local m = (import 'examples/chart/files/mixin.libsonnet') + {_config+:: {cloudProviderExporterSelector: 'job="mine"'}};
		[m.prometheusRules, m.prometheusAlerts, m.grafanaDashboards]`),
		`"record": "target:cloud_provider_info:join"`, `(up{job=\"mine\"} == 0)`, `"title": "Cloud providers"`)
}
