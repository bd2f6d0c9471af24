package builtin_test

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func poll(ctx context.Context, cloud string, paths fake.Files) ([]fact.Notice, error) {
	client := fetch.Client{Transport: fake.InMemory{Handler: fake.Clouds()[cloud].Announcing(paths).Metadata}, Method: fact.ViaMetadata, Calls: &fetch.Calls{}}
	found, err := cloudNamed(cloud).Notices.NewPoll(&platform.Evidence{Getenv: func(string) string { return "" }})(ctx, fetch.NewSession(client, nil))
	return found.Notices, err
}

// noticeCases has a reply for one path, and the kinds and deadlines that it means.
func noticeCases() []struct{ cloud, path, body, want string } {
	const aws, gce, azure = "/latest/meta-data/", "/computeMetadata/v1/instance/", "/metadata/scheduledevents"
	event := func(kind, more string) string {
		return `{"Events":[{"EventId":"A","EventType":"` + kind + `",` + more + `}]}`
	}
	return []struct{ cloud, path, body, want string }{
		{"aws", aws + "spot/instance-action", `{"action":"hibernate","time":"2027-03-04T10:02:00Z"}`, "preemption 03-04 10:02"},
		{"aws", aws + "spot/instance-action", `{"action":"stop","time":"soon"}`, "preemption"},
		{"aws", aws + "spot/instance-action", `{}`, "error"},
		{"aws", aws + "events/recommendations/rebalance", `{"noticeTime":"2027-03-04T09:40:00Z"}`, "rebalance"},
		{"aws", aws + "events/maintenance/scheduled", `[{"Code":"instance-stop","State":"active","EventId":"e","NotBefore":"4 Mar 2027 02:00:00 GMT"},` +
			`{"Code":"system-reboot","NotBefore":"14 Mar 2027 02:00:00 GMT"},{"Code":"new-code"},{"Code":"instance-reboot","State":"completed"}]`,
			"termination 03-04 02:00, reboot 03-14 02:00, maintenance"},
		{"aws", aws + "events/maintenance/scheduled", `null`, "error"},
		{"aws", aws + "autoscaling/target-lifecycle-state", "Terminated", "termination"},
		{"aws", aws + "autoscaling/target-lifecycle-state", "Warmed:Running", ""},
		{"azure", azure, "", ""},
		{"azure", azure, `{"error":"x"}`, "error"},
		{"azure", azure, event("Redeploy", `"Resources":["other","POOL_1"],"NotBefore":"Thu, 04 Mar 2027 10:15:00 GMT"`), "reboot 03-04 10:15"},
		{"azure", azure, event("Terminate", `"Resources":["pool_1"],"EventStatus":"Started","NotBefore":""`), "termination"},
		{"azure", azure, event("NewType", `"Resources":["pool_1"]`), "maintenance"},
		{"azure", azure, event("Preempt", `"Resources":["pool_12"]`), ""},
		{"gcp", gce + "maintenance-event", "MIGRATE_ON_HOST_MAINTENANCE", "maintenance"},
		{"gcp", gce + "maintenance-event", "TERMINATE_ON_HOST_MAINTENANCE", "reboot"},
		{"gcp", gce + "preempted", "", "error"},
		{"gcp", gce + "upcoming-maintenance", `"NONE"`, ""},
		{"gcp", gce + "upcoming-maintenance", `{"type":"NONE"}`, ""},
		{"gcp", gce + "upcoming-maintenance", `{"maintenanceType":"SCHEDULED","canReschedule":true,"windowStartTime":"2027-03-04T10:00:00Z"}`, "maintenance 03-04 10:00"},
		{"gcp", gce + "upcoming-maintenance", `{"maintenance_status":"PENDING","window_start_time":"2027-03-04T10:00:00+00:00"}`, "maintenance 03-04 10:00"},
		{"alibaba", aws + "instance/spot/termination-time", "2027-03-04T10:05:00Z", "preemption 03-04 10:05"},
		{"alibaba", aws + "instance/spot/termination-time", "", ""},
		{"tencent", aws + "spot/termination-time", "2027-03-04 18:02:00", "preemption 03-04 10:02"},
		{"tencent", aws + "spot/termination-time", "none", "error"},
	}
}

func withReply(cloud, path, body string) fake.Files {
	paths := fake.Files{}
	maps.Copy(paths, fake.NoticePaths()[cloud].Quiet)
	paths[path] = body
	return paths
}

func TestNoticeReplies(t *testing.T) {
	for _, c := range noticeCases() {
		notices, err := poll(t.Context(), c.cloud, withReply(c.cloud, c.path, c.body))
		var got []string
		for _, n := range notices {
			got = append(got, strings.TrimSuffix(string(n.Kind)+n.Deadline.UTC().Format(" 01-02 15:04"), time.Time{}.Format(" 01-02 15:04")))
		}
		if err != nil {
			got = append(got, "error")
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: %s gives %v, %v", c.cloud, c.body, got, err)
		}
	}
}

func FuzzNoticeReplies(f *testing.F) {
	cases := noticeCases()
	for i, c := range cases {
		f.Add(uint8(i), c.body)
	}
	f.Fuzz(func(t *testing.T, i uint8, body string) {
		c := cases[int(i)%len(cases)]
		notices, err := poll(t.Context(), c.cloud, withReply(c.cloud, c.path, body))
		for _, n := range notices {
			if !slices.Contains(cloudNamed(c.cloud).Notices.Kinds, n.Kind) {
				t.Errorf("%s has no kind %q", c.cloud, n.Kind)
			}
		}
		if err == nil && strings.HasPrefix(body, "<") {
			t.Errorf("%q counts as the cloud's answer", body)
		}
	})
}

// Each cloud's poll fails from the start, then finds a notice, and fails again.
func TestNoFaultGivesAFalseZero(t *testing.T) {
	const preemption = `cloud_provider_notice_pending{kind="preemption"} `
	var running sync.WaitGroup
	defer running.Wait()
	for i, f := range append(faults(), fault{"404", http.NotFoundHandler(), fact.BadReply}) {
		for cloud, paths := range fake.NoticePaths() {
			running.Go(func() {
				t.Run(f.name+"/"+cloud, func(t *testing.T) {
					n := harness.New(t, fake.Clouds()[cloud].Announcing(paths.Preempted))
					n.Break(fake.MetadataService, f.handler)
					n.Start("--notices", "--notices.interval=1s", "--no-cloud-api").Wait()
					if cloud != "azure" || f.reason != fact.Timeout { // that one waits for two minutes
						fake.Eventually(t, "a failed poll", func() bool { return n.Exporter.Report().Notices.Hint != "" })
					}
					if scrape := n.Print("prometheus"); strings.Contains(scrape, "notice_pending") || !strings.Contains(scrape, "notice_poll_success 0") {
						t.Errorf("before any answer:\n%s", scrape)
					}
					if n.Break(fake.MetadataService, nil); cloud == "azure" && f.reason == fact.Timeout {
						return
					}
					n.Await(preemption + "1")
					n.Break(fake.MetadataService, f.handler)
					n.Await("notice_poll_success 0")
					if scrape := n.Print("prometheus"); !strings.Contains(scrape, preemption+"1") || strings.Count(n.Log.String(), "has given a notice") != 1 {
						t.Errorf("in an outage:\n%s%s", scrape, &n.Log)
					}
					if n.Break(fake.MetadataService, nil); slices.ContainsFunc(n.Requests(""), func(r fake.Request) bool { return r.Method == http.MethodPost }) {
						t.Error("a POST was sent")
					}
				})
			})
		}
		if i%6 == 5 { // more at once would run into the timeouts on a small machine
			running.Wait()
		}
	}
}

func TestPlatformsThatAreNotPolled(t *testing.T) {
	for _, name := range []string{"generic", "kind-on-cloud", "eks-fargate", "ecs-fargate", "lambda", "cloud-run", "azure-stack-hub", "aks-virtual-node", "hetzner"} {
		if r := harness.New(t, fake.Platforms()[name]).Detect("--notices"); r.Notices != nil {
			t.Errorf("%s has %+v", name, r.Notices)
		}
	}
}

func TestBlindNodesSayWhy(t *testing.T) {
	for name, want := range map[string]string{"eks-hop-limit": "hop limit", "gke": "Workload Identity", "aws --metadata.probe=never": "drop --notices"} {
		args := strings.Fields(name)
		r := harness.New(t, fake.Platforms()[args[0]]).Detect(append(args[1:], "--notices", "--metadata.timeout=200ms")...)
		if r.Notices.Known || !strings.Contains(r.Notices.Hint, want) || !r.Success {
			t.Errorf("%s has %+v", name, r.Notices)
		}
	}
}
