//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
)

func TestAWSsOwnMetadataMock(t *testing.T) {
	const mock = "http://127.0.0.1:1338"
	start(t, exec.Command("ec2-metadata-mock", "--hostname", "127.0.0.1", "--port", "1338", "--imdsv2"))
	await(t, mock+"/latest/meta-data/instance-id", "401")

	w := fake.StartFor(t, fake.Machine{Name: "vm", DMI: fake.Files{"sys_vendor": "Amazon EC2"}})
	w.Args[0] = "--metadata.endpoint=" + mock
	start(t, exporter(w, "--no-cloud-api"))
	scrape := await(t, exporterURL+"/metrics", "cloud_provider_detection_success 1")
	wantAll(t, scrape, `account_id="0123456789",cloud="aws",cluster="",instance_type="m4.xlarge",node="vm",provider="aws",region="us-east-1"`)
	if strings.Contains(scrape, "failures_total") {
		t.Error(scrape)
	}
}
