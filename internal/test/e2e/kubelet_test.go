//go:build e2e

package e2e

import (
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
