//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestImageAndChartOnAKubelet(t *testing.T) {
	old := t.TempDir()
	last := strings.TrimSpace(string(fake.Must(os.ReadFile(".ci/last-release"))))
	run(t, "", "sh", "-c", `git archive "$0:examples/chart" | tar -xC "$1"`, last, old)
	log := run(t, "", "internal/test/e2e/real/one-node", "bash", "-ec", script("kubelet.sh"), "kubelet.sh", released(t, "*.oci.tar"), released(t, "*.tgz"), old, version())
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, "The Secret") {
			t.Log(line)
			return
		}
	}
	t.Errorf("the script did not finish:\n%s", log)
}

func TestOnePodLabelsAClusterOnAKubelet(t *testing.T) {
	t.Parallel()
	config := fake.Disk{Dir: t.TempDir()}.Write("prometheus.yml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
  - {job_name: node, static_configs: [{targets: ["203.0.113.1:9100", "203.0.113.2:9100", "203.0.113.3:9100"]}]}
  - {job_name: cloud-provider-exporter, kubernetes_sd_configs: [{role: pod, kubeconfig_file: /run/one-node/kubeconfig}], %s}
`, shippedRules(), monitorRelabelings(t, "scope: cluster")))
	wantAll(t, run(t, "", "internal/test/e2e/real/one-node", "bash", "-ec", script("one-pod.sh"), "one-pod.sh",
		released(t, "*.oci.tar"), released(t, "*.tgz"), config, documented(t, "querying.md", "CPU by zone", "promql")), "Every zone has its CPU.")
}
