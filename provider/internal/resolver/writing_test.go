package resolver_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

// A fixture is from the first release with its version, and must never be edited.
func TestEveryVersionOfTheStateFileIsRead(t *testing.T) {
	for _, fixture := range []string{"state-v1.json", "state-v2.json"} {
		t.Run(fixture, func(t *testing.T) {
			n := stateful(t, fake.Platforms()["eks-api"])
			n.Write("state/state.json", string(fake.Must(os.ReadFile("testdata/"+fixture))))
			backdate(n)
			outage(n)
			const want = "eks|aws|Payments|eu-west-1|eu-west-1b|m7g.large|012345678901|i-0a1b2c3d4e5f60718|on-demand|general"
			for _, r := range []explain.Report{n.Detect(), n.Restart()} { // the second reads what the first wrote
				if got := labelsOf(r); !strings.HasPrefix(got, want) || r.Success {
					t.Errorf("got %s with success %v, want %s and a failure", got, r.Success, want)
				}
				if cluster := r.Fields[fact.Cluster]; !cluster.Stale || cluster.Source != fact.CloudAPI {
					t.Errorf("the cluster is %+v, want a stale value from the API", cluster)
				}
			}
		})
	}
}

func TestStateIsWrittenOnlyOnChange(t *testing.T) {
	n := stateful(t, fake.Platforms()["gke"])
	n.Detect()
	path, marked := n.Path("state/state.json"), time.Unix(1e9, 0)
	fake.Must(0, os.Chtimes(path, marked, marked))
	n.Restart()
	outage(n)
	n.Restart()
	if info := fake.Must(os.Stat(path)); !info.ModTime().Equal(marked) || info.Mode().Perm() != 0o600 {
		t.Errorf("the file was written at %s with the mode %v, want it untouched and 0600", info.ModTime(), info.Mode())
	}
}

func TestServerRepairsTheStateFile(t *testing.T) {
	for name, spoil := range map[string]func(*harness.Node){
		"removed":   func(n *harness.Node) { fake.Must(0, os.Remove(n.Path("state/state.json"))) },
		"rewritten": func(n *harness.Node) { n.Write("state/state.json", `{"version": 1, "machine": {"node": "other"}}`) },
	} {
		t.Run(name, func(t *testing.T) {
			n := stateful(t, fake.Platforms()["gcp"])
			n.Start("--config.file=" + n.Write("config.yml", "")).Wait()
			spoil(n)
			outage(n)
			n.Reload("config.yml", "cluster_name: a")
			harness.WantField(t, n.Restart(), fact.Zone, "europe-west4-a", fact.Metadata)
		})
	}
}

func TestBadStateFilesStopNothing(t *testing.T) {
	for content, want := range map[string]struct {
		logged   string
		replaced bool
	}{
		``:                     {"is damaged", true},
		`{"version": 1, "prov`: {"is damaged", true},
		"{\n  \"vers":          {"is damaged", true},
		`{"version": 1, "machine": {}, "values": [{"field": "zone", "value": "a", "source": "override"}]}`: {"is damaged", true},
		`{"version": 99, "values": "new"}`: {"later release", false},
		`cluster_name: my only copy`:       {"not a state file", false},
		`{"version": 1, "name": "other"}`:  {"not a state file", false},
		`{"name": "cut sho`:                {"not a state file", false},
	} {
		t.Run(content, func(t *testing.T) {
			n := stateful(t, fake.Platforms()["gcp"])
			n.Write("state/state.json", content)
			n.Start("--config.file=" + n.Write("config.yml", "")).Wait()
			r := n.Reload("config.yml", "cluster_name: a")
			n.Exporter.Close()
			if count := strings.Count(n.Log.String(), want.logged); count != 1 || !r.Success {
				t.Errorf("success is %v, and %q was logged %d times:\n%s", r.Success, want.logged, count, &n.Log)
			}
			if replaced := savedState(n) != content; replaced != want.replaced {
				t.Errorf("the file was replaced: %v, want %v", replaced, want.replaced)
			}
		})
	}
}

func TestStateFileThatCannotBeWrittenIsLoggedOnce(t *testing.T) {
	n := harness.New(t, fake.Platforms()["gcp"])
	if r := n.Detect("--state.file=" + n.Path("ca.pem/state.json")); !r.Success || strings.Count(n.Log.String(), "state.json") != 1 {
		t.Errorf("success is %v, and the log:\n%s", r.Success, &n.Log)
	}
}
