package builtin_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func TestAFailingPathNeitherHidesNorKeepsANotice(t *testing.T) {
	paths, aws := fake.NoticePaths()["aws"], fake.Clouds()["aws"]
	for name, fault := range map[string]http.Handler{"nonsense": fake.Reply(http.StatusOK, "oops"), "500": fake.Reply(http.StatusInternalServerError, ""), "a hang": fake.Hang()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			with := func(files fake.Files) http.Handler {
				return fake.Except("/latest/meta-data/events/maintenance/", fault, aws.Announcing(files).Metadata)
			}
			n := harness.New(t, aws)
			n.Break(fake.MetadataService, with(paths.Preempted))
			n.Start("--notices", "--notices.interval=1s").Await(`cloud_provider_notice_pending{kind="preemption"} 1`)
			if scrape := n.Print("prometheus"); strings.Contains(scrape, `kind="reboot"`) || !strings.Contains(scrape, "notice_poll_success 0") {
				t.Errorf("want a failed poll, and nothing about the kinds of the failing path:\n%s", scrape)
			}
			n.Break(fake.MetadataService, with(paths.Quiet))
			n.Await(`cloud_provider_notice_pending{kind="preemption"} 0`)
		})
	}
}

func TestAlibabaAsksForATokenAgainAfterARefusal(t *testing.T) {
	var refusing atomic.Bool
	refusing.Store(true)
	usual := fake.Clouds()["alibaba"].Metadata
	client := fetch.Client{Method: fact.ViaMetadata, Calls: &fetch.Calls{}, Transport: fake.InMemory{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusing.Load() || r.Method == http.MethodGet && r.Header.Get("X-Aliyun-Ecs-Metadata-Token") == "" {
			w.WriteHeader(http.StatusForbidden)
		} else {
			usual.ServeHTTP(w, r)
		}
	})}}
	poll := cloudNamed("alibaba").Notices.NewPoll(&platform.Evidence{})
	_, refused := poll(t.Context(), fetch.NewSession(client, nil))
	refusing.Store(false)
	if _, err := poll(t.Context(), fetch.NewSession(client, nil)); refused == nil || err != nil {
		t.Errorf("the polls gave %v and %v, want a refusal and then none", refused, err)
	}
}

func TestWarmPoolStates(t *testing.T) {
	for state, want := range map[string]int{"Warmed:Stopped": 1, "Warmed:Hibernated": 1, "Warmed:Running": 0, "Standby": 0} {
		if found, err := poll(t.Context(), "aws", fake.Files{"/latest/meta-data/autoscaling/target-lifecycle-state": state}); err != nil || len(found) != want {
			t.Errorf("%s gives %v, %v; want %d notices", state, found, err, want)
		}
	}
}

func TestManagedInstancesAskNoInstanceMetadata(t *testing.T) {
	m := fake.Platforms()["ecs-ec2"].With(fake.Labels{"AWS_EXECUTION_ENV": "AWS_ECS_MANAGED_INSTANCES", "ECS_CONTAINER_METADATA_URI_V4": "http://127.0.0.1:1/v4"})
	m.Metadata = fake.Files{"/v4/task": `{"Cluster":"shop","TaskARN":"arn:aws:ecs:eu-west-1:1:task/shop/0a","LaunchType":"MANAGED_INSTANCES"}`}
	n := harness.New(t, m)
	r := n.Detect("--notices")
	harness.WantField(t, r, fact.InstanceType, "m7g.large", fact.Firmware)
	n.WantRequests(fake.MetadataService, 1)
}
