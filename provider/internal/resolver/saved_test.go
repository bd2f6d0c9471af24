package resolver_test

import (
	"maps"
	"net/http"
	"os"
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

// The fixture is from the first release with a state file, and must never be edited.
func TestVersion1IsRead(t *testing.T) {
	n := stateful(t, fake.Platforms()["eks-api"])
	n.Write("state/state.json", string(fake.Must(os.ReadFile("testdata/state-v1.json"))))
	outage(n)
	r := n.Detect()
	if got := labelsOf(r); !strings.HasPrefix(got, "eks|aws|Payments|eu-west-1|eu-west-1b|m7g.large|012345678901|i-0a1b2c3d4e5f60718|on-demand|general") || r.Success {
		t.Errorf("got %s, and success is %v", got, r.Success)
	}
	if cluster := r.Fields[fact.Cluster]; !cluster.Stale || cluster.Source != fact.CloudAPI {
		t.Errorf("the cluster is %+v", cluster)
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
		"another zone": {func(n *harness.Node) []string {
			n.Break(fake.MetadataService, gce("us-east1-b", nil))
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

func TestSavedAnswerOfAnAPIStandsUntilItAnswers(t *testing.T) {
	n := stateful(t, fake.Tagged().EKS())
	n.Detect()
	n.Break(fake.EC2Host, fake.EC2Error(http.StatusForbidden, "UnauthorizedOperation"))
	if cluster := n.Restart().Fields[fact.Cluster]; cluster.Value != "Payments" || !cluster.Stale {
		t.Errorf("after a refusal the cluster is %+v", cluster)
	}
	n.Break(fake.EC2Host, fake.Instance().API())
	harness.WantField(t, n.Restart(), fact.Cluster, "", fact.NoSource)
}

func TestStateIsWrittenOnlyOnChange(t *testing.T) {
	n := stateful(t, fake.Platforms()["gke"])
	n.Detect()
	first := fake.Must(os.Stat(n.Path("state/state.json")))
	n.Restart()
	outage(n)
	n.Restart()
	if !os.SameFile(first, fake.Must(os.Stat(n.Path("state/state.json")))) || first.Mode().Perm() != 0o600 {
		t.Errorf("the file was replaced, or its mode is %v", first.Mode())
	}
}

func TestBadStateFilesStopNothing(t *testing.T) {
	for content, want := range map[string]struct{ logged, left string }{
		`{"version": 1, "prov`: {"is damaged", `"version": 1,`},
		"":                     {"is damaged", `"version": 1,`},
		`{"version": 1, "values": [{"field": "zone", "value": "a", "source": "override"}]}`: {"is damaged", "europe-west4-a"},
		`{"version": 2, "values": "new"}`: {"later release", `"values": "new"`},
	} {
		n := stateful(t, fake.Platforms()["gcp"])
		n.Write("state/state.json", content)
		n.Start("--config.file=" + n.Write("config.yml", "")).Wait()
		r := n.Reload("config.yml", "cluster_name: a")
		if left := string(fake.Must(os.ReadFile(n.Path("state/state.json")))); !r.Success || strings.Count(n.Log.String(), want.logged) != 1 || !strings.Contains(left, want.left) {
			t.Errorf("%q leaves %s, and the log:\n%s", content, left, &n.Log)
		}
	}
	n := harness.New(t, fake.Platforms()["gcp"])
	if r := n.Detect("--state.file=" + n.Path("ca.pem/state.json")); !r.Success || strings.Count(n.Log.String(), "state.json") != 1 {
		t.Errorf("the log is:\n%s", &n.Log)
	}
}
