//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// monitorRelabelings returns those of the chart's PodMonitor as keys of a job, as the Prometheus Operator passes them on.
func monitorRelabelings(t *testing.T, values string) string {
	var monitor struct {
		Spec struct {
			Endpoints []struct {
				Relabelings       []yaml.Node
				MetricRelabelings []yaml.Node `yaml:"metricRelabelings"`
			} `yaml:"podMetricsEndpoints"`
		}
	}
	fake.Must(0, yaml.Unmarshal([]byte(helm(t, values, "--set=podMonitor.enabled=true", "--show-only=templates/podmonitor.yaml")), &monitor))
	oneLine := func(rules []yaml.Node) string {
		var list yaml.Node
		fake.Must(0, list.Encode(rules))
		list.Style = yaml.FlowStyle
		return strings.TrimSpace(string(fake.Must(yaml.Marshal(&list))))
	}
	endpoint := monitor.Spec.Endpoints[0]
	const operatorsOwn = "[{source_labels: [__meta_kubernetes_pod_name], target_label: pod}, "
	return strings.NewReplacer("sourceLabels", "source_labels", "targetLabel", "target_label").
		Replace("relabel_configs: " + operatorsOwn + oneLine(endpoint.Relabelings)[1:] + ", metric_relabel_configs: " + oneLine(endpoint.MetricRelabelings))
}

// No kubelet runs, so the test gives the chart's pods their addresses, and runs the exporter there.
func TestDiscoveryThroughARealAPIServer(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["eks"])
	c := startCluster(t, w)
	c.create("/api/v1/namespaces", `{metadata: {name: monitoring}}`)
	var daemonSet object
	for _, o := range objects(t, helm(t, "")) {
		if c.create(o.path(), o.text); o.Kind == "DaemonSet" {
			daemonSet = o
		}
	}
	for name, hostIP := range map[string]string{"ipv4": "10.0.1.17", "ipv6": "fd00::17"} {
		pods := "/api/v1" + namespaced + "pods"
		labelled := name + ", labels: {app.kubernetes.io/name: " + release + "}"
		c.create(pods, daemonSet.pod(labelled, "nodeName: node-"+name))
		status := fmt.Sprintf("{metadata: {name: %s}, spec: {containers: []}, status: {phase: Running, podIP: 127.0.0.1, hostIP: %q}}", labelled, hostIP)
		if reply := c.do(adminToken, http.MethodPut, pods+"/"+name+"/status", status); reply.Status != http.StatusOK {
			t.Fatalf("setting the pod's status: %s", reply.Body)
		}
	}
	start(t, exporter(w))

	discovery := fmt.Sprintf("role: pod, api_server: %q, bearer_token: %s, tls_config: {ca_file: %q}", apiURL, adminToken, w.Path("ca.pem"))
	example := string(fake.Must(os.ReadFile("examples/prometheus/prometheus.yml")))
	_, jobs, _ := strings.Cut(strings.Replace(example, "role: pod\n", strings.ReplaceAll(discovery, ", ", "\n        ")+"\n", 1), "scrape_configs:\n")
	for job, values := range map[string]string{"stack": "", "kube-prometheus": "nodeExporter: {instance: nodeName}"} {
		jobs += fmt.Sprintf("  - {job_name: %s, kubernetes_sd_configs: [{%s}], %s}\n", job, discovery, monitorRelabelings(t, values))
	}

	for _, e := range engines() {
		t.Run(e.name, func(t *testing.T) {
			e.start(t, engineSetup{
				dir: t.TempDir(), lookback: "5m", rules: shippedRules(), scrapeConfig: "global: {scrape_interval: 1s, evaluation_interval: 1s}\nscrape_configs:\n" + jobs,
			})
			awaitValues(t, e, `cloud_provider_instance_info and on (instance) instance:cloud_provider_info:join{cloud_zone="eu-west-1b"}`, map[string]float64{
				"stack/10.0.1.17:9100": 1, "stack/[fd00::17]:9100": 1, "kube-prometheus/node-ipv4": 1, "kube-prometheus/node-ipv6": 1,
				"cloud_provider_exporter/10.0.1.17:9100": 1, "cloud_provider_exporter/[fd00::17]:9100": 1, "cloud_provider_exporter_hosts/localhost:9100": 1,
			}, "job", "instance")
		})
	}
}

func TestEachNodeGetsTheInstanceOfItsNodeExporter(t *testing.T) {
	m := fake.Platforms()["kind"]
	w, nodes := fake.StartFor(t, m), fake.NewCluster(m)
	for name, address := range map[string]string{"ipv4": "10.0.1.17", "ipv6": "fd00::17"} {
		nodes.Put(name, fake.Node{InternalIP: address}.JSON(name))
	}
	w.Break(fake.KubernetesService, nodes)
	start(t, exporter(w, "--scope=cluster"))

	const static = "static_configs: [{targets: ['127.0.0.1:19637']}]"
	_, example, _ := strings.Cut(string(fake.Must(os.ReadFile("examples/prometheus/prometheus.yml"))), "    metric_relabel_configs:")
	example, _, _ = strings.Cut(example, "\n\n")
	jobs := "  - job_name: example\n    " + static + "\n    metric_relabel_configs:" + example + "\n"
	for job, values := range map[string]string{"stack": "scope: cluster", "names": "{scope: cluster, nodeExporter: {instance: nodeName}}"} {
		withNode := strings.Replace(static, "]}]", "], labels: {node: of-the-pod}}]", 1)
		jobs += fmt.Sprintf("  - {job_name: %s, %s, %s}\n", job, withNode, monitorRelabelings(t, values))
	}
	e := engines()[0]
	e.start(t, engineSetup{dir: t.TempDir(), lookback: "5m", rules: shippedRules(), scrapeConfig: "global: {scrape_interval: 1s}\nscrape_configs:\n" + jobs})
	want := map[string]float64{"names/ipv4": 1, "names/ipv6": 1}
	for _, job := range []string{"example/", "stack/"} {
		want[job+"10.0.1.17:9100"], want[job+"[fd00::17]:9100"] = 1, 1
		want[job+m.Name], want["names/"+m.Name] = 1, 1 // it has no address
	}
	awaitValues(t, e, "cloud_provider_node_info", want, "job", "instance")
}
