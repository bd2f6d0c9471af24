package resolver_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func stateful(t *testing.T, m fake.Machine) *harness.Node {
	n := harness.New(t, m)
	n.Args = append(n.Args, n.Trust(), "--state.file="+n.Path("state/state.json"))
	return n
}

func outage(n *harness.Node) {
	for _, service := range append(slices.Collect(maps.Keys(n.Hosts)), fake.MetadataService, fake.KubernetesService) {
		n.Break(service, fake.Reply(http.StatusInternalServerError, ""))
	}
}

func labelsOf(r explain.Report) string {
	text := r.Provider + "|" + r.Cloud
	for _, f := range r.Fields {
		text += "|" + f.Value
	}
	return text
}

func TestEveryPlatformKeepsItsLabelsOverARestartInAnOutage(t *testing.T) {
	for name, m := range fake.Platforms() {
		t.Run(name, func(t *testing.T) {
			n := stateful(t, m)
			n.Args = append(n.Args, "--metadata.timeout=300ms")
			before := n.Detect()
			saved := string(fake.Must(os.ReadFile(n.Path("state/state.json"))))
			if outage(n); strings.Contains(saved, fake.Secret) {
				t.Errorf("the file has a secret:\n%s", saved)
			}
			for range 2 {
				if after := n.Restart(); labelsOf(after) != labelsOf(before) {
					t.Fatalf("%s became %s, with the file:\n%s", labelsOf(before), labelsOf(after), saved)
				}
			}
		})
	}
}

func TestSavedValuesGiveWay(t *testing.T) {
	gce := func(zone string, attributes fake.Files) http.Handler { return fake.GCE(zone, attributes).Metadata }
	named := fake.Files{"cluster-name": "old"}
	for name, c := range map[string]struct {
		change func(*harness.Node) (args []string)
		want   string
	}{
		"nothing changed":   {func(*harness.Node) []string { return nil }, "kops|gcp|old|europe-west4|"},
		"another node name": {func(*harness.Node) []string { return []string{"--node-name=clone"} }, "gcp|gcp|||"},
		"other firmware": {func(n *harness.Node) []string {
			n.Write("sys/class/dmi/id/board_asset_tag", "clone")
			return nil
		}, "gcp|gcp|||"},
		"another instance": {func(n *harness.Node) []string {
			const id = "/computeMetadata/v1/instance/id"
			n.Break(fake.MetadataService, fake.Except(id, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Metadata-Flavor", "Google")
				fmt.Fprint(w, "42")
			}), gce("us-east1-b", nil)))
			return nil
		}, "gcp|gcp||us-east1|"},
		"a working source with no value": {func(n *harness.Node) []string {
			n.Break(fake.MetadataService, gce("europe-west4-a", nil))
			return nil
		}, "kops|gcp||europe-west4|"},
		"the service is switched off": {func(*harness.Node) []string { return []string{"--metadata.probe=never"} }, "kops|gcp|||"},
		"another cloud is forced":     {func(*harness.Node) []string { return []string{"--cloud-provider=aws"} }, "kops|aws|||"},
		"a new override":              {func(*harness.Node) []string { return []string{"--region=mine"} }, "kops|gcp|old|mine|europe-west4-a"},
	} {
		n := stateful(t, fake.GCE("europe-west4-a", named).Joined(*fake.Platforms()["kops"].Node, nil))
		n.Detect("--account-id=never-saved")
		outage(n)
		if got := labelsOf(n.Restart(c.change(n)...)); !strings.HasPrefix(got, c.want) || strings.Contains(got, "never-saved") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func savedState(n *harness.Node) string {
	text, _ := os.ReadFile(n.Path("state/state.json"))
	return string(text)
}

// backdate moves every time in the state file to the year 2020.
func backdate(n *harness.Node) {
	n.Write("state/state.json", regexp.MustCompile(`"\d{4}(-\d\d-\d\dT)`).ReplaceAllString(savedState(n), `"2020$1`))
}

func TestRestartsDoNotAskTheAPIAgain(t *testing.T) {
	for name, api := range map[string]http.Handler{
		"after an answer": nil,
		"after a refusal": fake.EC2Error(http.StatusForbidden, "UnauthorizedOperation"),
	} {
		t.Run(name, func(t *testing.T) {
			n := stateful(t, fake.Tagged().EKS())
			n.Break(fake.EC2Host, api)
			first := n.Detect()
			for range 3 {
				if again := n.Restart(); labelsOf(again) != labelsOf(first) || !again.Success {
					t.Errorf("a restart gives %s with success %v, want %s", labelsOf(again), again.Success, labelsOf(first))
				}
			}
			n.WantRequests(fake.EC2Host, 1)
		})
	}
}

func TestValueFromAnAPIIsStaleAfterADayUntilItAnswers(t *testing.T) {
	n := stateful(t, fake.Tagged().EKS())
	n.Detect()
	backdate(n)
	noRole := fake.Tagged()
	noRole.Role = false
	n.Break(fake.MetadataService, noRole)
	r := n.Restart()
	if cluster := r.Fields[fact.Cluster]; cluster.Value != "Payments" || !cluster.Stale || r.Success {
		t.Errorf("with no credentials the cluster is %+v and success is %v, want a stale name and a failure", cluster, r.Success)
	}

	n.Break(fake.MetadataService, nil)
	n.Break(fake.EC2Host, fake.Instance().API())
	harness.WantField(t, n.Restart(), fact.Cluster, "", fact.NoSource)
}

func TestSourceThatIsNoLongerUsedFailsNoDetection(t *testing.T) {
	t.Run("the API, once --cluster-name is added", func(t *testing.T) {
		n := stateful(t, fake.Tagged().Machine())
		harness.WantPlace(t, n.Detect(), "eks", "aws")
		for range 2 {
			if r := n.Restart("--cluster-name=mine"); !r.Success || strings.Contains(r.ProviderWhy, "kept") {
				t.Errorf("success is %v, and the provider is %s because %s", r.Success, r.Provider, r.ProviderWhy)
			}
			backdate(n)
		}
		harness.WantPlace(t, n.Exporter.Report(), "eks", "aws")
		n.WantRequests(fake.EC2Host, 2) // the second, after a day, confirms the provider
	})
	t.Run("the Node, once the token is taken away", func(t *testing.T) {
		n := stateful(t, fake.Platforms()["kops"])
		n.Detect("--node-name=" + n.Name)
		fake.Must(0, os.Remove(n.Path("serviceaccount/token")))
		if r := n.Restart("--node-name=" + n.Name); !r.Success {
			t.Errorf("the detection failed: %+v", r.Attempts)
		}
	})
}

func TestMachineInAnotherSubscriptionInheritsNothing(t *testing.T) {
	node := func(subscription string) fake.Node {
		return fake.Node{ProviderID: "azure:///subscriptions/" + subscription + "/resourceGroups/g/providers/Microsoft.Compute/virtualMachines/v"}
	}
	n := stateful(t, fake.VM().Machine().Joined(node(fake.Subscription), nil))
	n.Detect()
	n.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	n.Break(fake.KubernetesService, n.Joined(node("other"), nil).Kubernetes())
	r := n.Restart("--no-cloud-api")
	harness.WantField(t, r, fact.AccountID, "other", fact.Node)
	harness.WantField(t, r, fact.InstanceType, "", fact.NoSource)
	if !strings.Contains(n.Log.String(), "another machine") {
		t.Errorf("the log does not say that the file is not used:\n%s", &n.Log)
	}
}

func TestBootUnderAnotherNameLosesNothing(t *testing.T) {
	n := stateful(t, fake.Platforms()["gcp"])
	want := labelsOf(n.Detect())
	outage(n)
	harness.WantField(t, n.Restart("--node-name=localhost"), fact.Zone, "", fact.NoSource)
	if got := labelsOf(n.Restart()); got != want {
		t.Errorf("the next boot gives %s, want %s", got, want)
	}
}

func TestHostNameIsReadInEachDetection(t *testing.T) {
	n := stateful(t, fake.Platforms()["gcp"])
	n.Detect()
	n.Exporter.Close()
	outage(n)
	name := n.Name
	n.Name = "localhost"
	n.Start("--config.file=" + n.Write("config.yml", "")).Wait()
	n.Name = name
	r := n.Reload("config.yml", "cluster_name: a")
	if harness.WantField(t, r, fact.Zone, "europe-west4-a", fact.Metadata); r.Node != name {
		t.Errorf("the node is %q, want %q", r.Node, name)
	}
}

func TestResizedInstanceIsTheSameMachine(t *testing.T) {
	n := stateful(t, fake.Tagged().EKS())
	n.Detect()
	outage(n)
	n.Write("sys/class/dmi/id/product_name", "m7g.4xlarge")
	harness.WantField(t, n.Restart(), fact.Cluster, "Payments", fact.CloudAPI)
	if !strings.Contains(savedState(n), "Payments") || strings.Contains(n.Log.String(), "another machine") {
		t.Errorf("the file is now:\n%s\nand the log:\n%s", savedState(n), &n.Log)
	}
}

func TestAPIConfirmsAStaleAccount(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "AKIAEXAMPLE")
	t.Setenv("AWS_SECRET_ACCESS_KEY", fake.Secret)
	n := stateful(t, fake.Tagged().EKS())
	n.Args = append(n.Args, "--cluster-name=mine")
	n.Detect()
	n.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	if r := n.Restart(); !r.Success || r.Fields[fact.AccountID].Source != fact.CloudAPI {
		t.Errorf("success is %v, and the account is %+v", r.Success, r.Fields[fact.AccountID])
	}
}

func TestWaitAfterAnAnswerEndsWithItsValues(t *testing.T) {
	n := stateful(t, fake.Tagged().EKS())
	n.Break(fake.EC2Host, fake.Instance().API()) // it has no tags
	n.Detect()
	backdate(n)
	n.Write("state/state.json", strings.Replace(savedState(n), `"until": "2020`, `"until": "2999`, 1))
	n.Restart()
	n.WantRequests(fake.EC2Host, 2)
}

func TestTagsWaitForAnUnlistedInstance(t *testing.T) {
	n := stateful(t, fake.Tagged().EKS())
	n.Args = append(n.Args, "--tags.allow=team")
	n.Break(fake.EC2Host, fake.EC2Error(http.StatusBadRequest, "InvalidInstanceID.NotFound"))
	n.Detect()
	n.Restart()
	n.WantRequests(fake.EC2Host, 1)
}

func TestFileIsReadBeforeItIsReplaced(t *testing.T) {
	n := stateful(t, fake.Tagged().Machine())
	n.Detect()
	n.Exporter.Close()
	saved, path := savedState(n), n.Path("state/state.json")
	fake.Must(0, errors.Join(os.Remove(path), os.Mkdir(path, 0o700))) // so the read fails
	n.Break(fake.EC2Host, fake.Reply(http.StatusInternalServerError, ""))
	n.Start("--config.file=" + n.Write("config.yml", "")).Wait()

	fake.Must(0, os.Remove(path))
	n.Write("state/state.json", saved)
	harness.WantField(t, n.Reload("config.yml", "zone: a"), fact.Cluster, "Payments", fact.CloudAPI)
}

func TestFailedRunKeepsWhatAnotherHasSaved(t *testing.T) {
	n := stateful(t, fake.Platforms()["gcp"])
	n.Detect()
	saved := savedState(n)
	fake.Must(0, os.Remove(n.Path("state/state.json")))
	n.Break(fake.MetadataService, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n.Write("state/state.json", saved) // the other run ends while this one waits
		w.WriteHeader(http.StatusInternalServerError)
	}))
	if n.Restart(); !strings.Contains(savedState(n), "europe-west4-a") {
		t.Errorf("the file is now:\n%s", savedState(n))
	}
}

// 0.2.0 wrote the files of version 1, and 0.3.0 made those of version 2 from them.
func TestStateFilesOfECS(t *testing.T) {
	for _, name := range []string{"ecs-fargate", "ecs-ec2", "ecs-anywhere", "ecs-anywhere-on-gce"} {
		for _, version := range []string{"v1", "v2"} {
			t.Run(name+"-"+version, func(t *testing.T) {
				n := stateful(t, fake.Platforms()[name])
				want := n.Detect()
				saved := string(fake.Must(os.ReadFile("testdata/" + name + "-" + version + ".json")))
				for _, down := range []bool{false, true} {
					if n.Write("state/state.json", saved); down {
						outage(n)
					}
					got := n.Restart()
					primary := func(r explain.Report) []string { return strings.Split(labelsOf(r), "|")[:7] }
					if !slices.Equal(primary(got), primary(want)) || got.Success == down {
						t.Errorf("got %s with success %v, want %s: %+v", labelsOf(got), got.Success, labelsOf(want), got.Attempts)
					}
				}
			})
		}
	}
}
