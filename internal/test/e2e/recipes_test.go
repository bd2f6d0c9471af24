//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	start(t, exec.Command("node_exporter", "--web.listen-address="+host+":9100", "--collector.disable-defaults",
		"--collector.cpu", "--collector.uname", "--collector.textfile", "--collector.textfile.directory="+textfiles))
}

func TestServiceDiscovery(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["gke"])
	start(t, exporter(w))
	startNodeExporter(t, "127.0.0.1", t.TempDir())
	await(t, exporterURL+"/metrics", `cluster="checkout"`)
	startPrometheus(t, w.Write("prometheus.yml", "global: {scrape_interval: 1s}\n"+documented(t, "outputs.md", "Service discovery", "yaml")))
	awaitNumber(t, prometheusURL, `node_cpu_seconds_total{instance="localhost:9100", provider="gke", cloud_cluster="checkout", cloud_zone!="", node="`+w.Name+`"}`)
}

func TestTextfileMode(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["azure"])
	textfiles := filepath.Dir(w.Write("prometheus/node-exporter/other.txt", ""))
	output(t, shell(w, "mkdir /var/lib/cloud_provider_exporter\n"+documented(t, "outputs.md", "A VM beside node_exporter", "sh")))
	startNodeExporter(t, "127.0.0.1", textfiles)
	startPrometheus(t, w.Write("prometheus.yml", fmt.Sprintf("global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [%q]\n"+
		"scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:9100']}]}]", shippedRules())), "--enable-feature=promql-experimental-functions")
	const zone = ` and on (cloud_zone) cloud_provider_instance_info{cloud_zone="westeurope-2"}`
	awaitNumber(t, prometheusURL, documented(t, "querying.md", "CPU by zone", "promql")+zone)
	// Prometheus 3 can do without the rules here, since both series are of one target.
	awaitNumber(t, prometheusURL, `info(node_cpu_seconds_total, {__name__="cloud_provider_instance_info"})`+zone)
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
