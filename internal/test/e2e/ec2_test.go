//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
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

func TestNoticesOfAWSsOwnMetadataMock(t *testing.T) {
	const mock = "http://127.0.0.1:1338"
	start(t, exec.Command("ec2-metadata-mock", "--hostname", "127.0.0.1", "--port", "1338", "--imdsv2", "-d", "4", "--rebalance-delay-sec", "4"))
	await(t, mock+"/latest/meta-data/instance-id", "401")

	w := fake.StartFor(t, fake.Machine{Name: "vm", DMI: fake.Files{"sys_vendor": "Amazon EC2"}})
	w.Args[0] = "--metadata.endpoint=" + mock
	d := start(t, exporter(w, "--no-cloud-api", "--notices", "--notices.interval=1s"))
	await(t, exporterURL+"/metrics", "cloud_provider_notice_poll_success 1")
	for _, kind := range []string{"preemption", "rebalance", "reboot"} {
		await(t, exporterURL+"/metrics", `cloud_provider_notice_pending{kind="`+kind+`"} 1`)
	}
	time.Sleep(3 * time.Second) // the mock gives a new time with each answer, which is no new notice
	wantAll(t, get(t, exporterURL+"/metrics"), `deadline_timestamp_seconds{kind="preemption"}`, `deadline_timestamp_seconds{kind="reboot"}`,
		`notices_total{kind="preemption"} 1`, `notices_total{kind="rebalance"} 1`, `notices_total{kind="reboot"} 1`)
	wantAll(t, d.log.String(), "kind=preemption", "event=system-reboot")
}
