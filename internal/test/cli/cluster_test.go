package cli

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

const (
	wholeCluster = "--scope=cluster"
	synced       = "cloud_provider_nodes_sync_success 1"
	notSynced    = "cloud_provider_nodes_sync_success 0"
)

func inCluster(t *testing.T, m fake.Machine) (*harness.Node, *fake.Cluster) {
	n, c := harness.New(t, m), fake.NewCluster(m)
	n.Break(fake.KubernetesService, c)
	return n, c
}

func inZone(name, zone string) string {
	return fake.Node{Labels: fake.Labels{}.Placed("", zone, ""), InternalIP: "fd00::7"}.JSON(name)
}

// labelsOf waits until the Node has a series.
func labelsOf(t *testing.T, n *harness.Node, name string) map[string]string {
	n.Await(synced)
	for _, labels := range n.Exporter.Report().WithEachNode().Nodes.Items {
		if labels["node"] == name {
			return labels
		}
	}
	t.Fatalf("there is no Node %s", name)
	return nil
}

func lists(n *harness.Node) int {
	return len(slices.DeleteFunc(n.Requests(fake.KubernetesService), func(r fake.Request) bool { return !strings.HasPrefix(r.URI, "/api/v1/nodes?") }))
}

func TestANodeGetsWhatAPodOnItWouldSay(t *testing.T) {
	for name, m := range fake.Platforms() {
		if m.Node == nil || m.Issuer != "" && m.Node.ProviderID == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m.DMI, m.Metadata, m.Hosts, m.Env, m.AzureJSON = nil, nil, nil, nil, ""
			m.Args = []string{"--metadata.probe=never", "--no-cloud-api"}
			want := harness.New(t, m).Detect()

			n, _ := inCluster(t, m)
			got := labelsOf(t, n.Start(wholeCluster, "--node-name=elsewhere"), m.Name)
			if got["provider"] != want.Provider || got["cloud"] != want.Cloud {
				t.Errorf("the Node is %s on %s, but its pod says %s on %s", got["provider"], got["cloud"], want.Provider, want.Cloud)
			}
			for f := range fact.NumFields {
				if got[f.PrefixedLabel()] != want.Fields[f].Value {
					t.Errorf("%s is %q, but its pod says %q", f, got[f.PrefixedLabel()], want.Fields[f].Value)
				}
			}
		})
	}
}

func TestOnlyWhatBelongsToTheClusterIsLent(t *testing.T) {
	n, c := inCluster(t, fake.Platforms()["eks"])
	c.Put("sibling", fake.Node{ProviderID: "aws:///eu-west-1c/i-0123456789abcdef0"}.JSON("sibling"))
	c.Put("hybrid", fake.Node{ProviderID: "vsphere://42"}.JSON("hybrid"))
	n.Start(wholeCluster).Wait()
	for name, want := range map[string]fake.Labels{
		"sibling": {"cloud_cluster": "Payments", "account_id": "012345678901", "cloud_zone": "eu-west-1c", "capacity_type": "", "image_id": ""},
		"hybrid":  {"cloud_cluster": "Payments", "account_id": "", "cloud_zone": "", "instance_type": ""},
	} {
		got := labelsOf(t, n, name)
		if maps.DeleteFunc(got, func(label, _ string) bool { _, wanted := want[label]; return !wanted }); !maps.Equal(got, want) {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

func TestTheNodesAreFollowed(t *testing.T) {
	n, c := inCluster(t, fake.Platforms()["kind"])
	c.Put("a", inZone("a", "one"))
	c.Put("odd", fake.Node{Labels: fake.Labels{}.Placed("kept", "line\nbreak", ""), Annotations: fake.Labels{"k3s.io/node-args": fake.Secret}}.JSON("odd"))
	n.Start(wholeCluster, "--config.file="+n.Write("config.yml", ""))
	n.Await(`cloud_zone="one",internal_ip="fd00::7",node="a"`)
	if odd := labelsOf(t, n, "odd"); odd["cloud_region"] != "kept" || odd["cloud_zone"] != "" {
		t.Errorf("the odd Node has %v", odd)
	}

	c.Put("a", inZone("a", "two"))
	n.Await(`cloud_zone="two",internal_ip="fd00::7",node="a"`)
	c.Put("a", "")
	c.Put("b", inZone("b", "three"))
	n.Await(`cloud_zone="three",internal_ip="fd00::7",node="b"`)
	if text := n.Print("prometheus"); strings.Contains(text, `node="a"`) {
		t.Errorf("the deleted Node is still there:\n%s", text)
	}
	n.Reload("config.yml", "region: plant-7")
	n.Await(`cloud_region="plant-7",cloud_zone="three"`)
	if text := n.Print("text"); lists(n) != 2 || !strings.Contains(text, "3 Nodes") {
		t.Errorf("%d requests for the Nodes, want a list and a watch:\n%s", lists(n), text)
	}
}

func TestTheNodesOutlastAnOutage(t *testing.T) {
	n, c := inCluster(t, fake.Platforms()["kind"])
	c.Put("a", inZone("a", "one"))
	n.Start(wholeCluster).Await(`cloud_zone="one"`)
	n.Break(fake.KubernetesService, fake.Reply(http.StatusServiceUnavailable, ""))
	c.Put("broken", `{"metadata":{"name":`+"\x00")
	if n.Await(notSynced); !strings.Contains(n.Print("prometheus"), `cloud_zone="one"`) {
		t.Error("the series have gone")
	}
	c.Put("broken", "")
	c.Put("a", inZone("a", "two"))
	n.Break(fake.KubernetesService, c)
	n.Await(`cloud_zone="two"`)
	n.Await(synced)
}

func TestAListThatIsNotWholeGivesNoSeries(t *testing.T) {
	var many strings.Builder
	for i := range 20_001 {
		fmt.Fprintf(&many, `,{"metadata":{"name":"n%d"}}`, i)
	}
	for logged, reply := range map[string]http.Handler{
		"list, watch": fake.Reply(http.StatusForbidden, ""),
		"20,000":      fake.Reply(http.StatusOK, `{"items":[`+many.String()[1:]+`]}`),
		"Following":   fake.Reply(http.StatusOK, `{"items":[`+inZone("a", "one")+`,`),
		"bad_reply":   fake.Reply(http.StatusOK, `{"kind":"Status"}`),
	} {
		n := harness.New(t, fake.Platforms()["kind"])
		n.Break(fake.KubernetesService, fake.Except("/api/v1/nodes/", n.Kubernetes(), reply))
		n.Start(wholeCluster)
		fake.Eventually(t, logged, func() bool { return strings.Contains(n.Log.String(), logged) })
		if text := n.Print("prometheus"); !strings.Contains(text, notSynced) || strings.Contains(text, "cloud_provider_node_info") {
			t.Errorf("%s:\n%s", logged, text)
		}
	}
}

func TestTheDefaultScopeListsNothing(t *testing.T) {
	n, _ := inCluster(t, fake.Platforms()["kind"])
	if n.Detect(); lists(n) != 0 || strings.Contains(n.Print("prometheus"), "cloud_provider_nodes") {
		t.Errorf("%d requests for the Nodes:\n%s", lists(n), n.Print("prometheus"))
	}
}

func TestDetectPrintsTheNodes(t *testing.T) {
	n, c := inCluster(t, fake.Platforms()["kind"])
	c.Put("a", inZone("a", "one"))
	for output, want := range map[string]string{"text": "NODE ", "json": `"cloud_zone":"one"`, "prometheus": `cloud_zone="one"`} {
		if code, out, log := command(t, n.World, "detect", wholeCluster, "--output="+output); code != exitOK || !strings.Contains(out, want) {
			t.Errorf("%s gives exit %d:\n%s%s", output, code, out, log)
		}
	}
	for want, reply := range map[string]http.Handler{"list, watch": fake.Reply(http.StatusForbidden, ""), "timeout": fake.Hang()} {
		n.Break(fake.KubernetesService, reply)
		code, out, _ := command(t, n.World, "detect", wholeCluster, "--detection.timeout=1s", "--metadata.timeout=1s")
		if code != exitFailed || !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			t.Errorf("want %q, got exit %d:\n%s", want, code, out)
		}
	}
	if code, _, log := command(t, world(t, "generic"), wholeCluster); code != exitUsage || !strings.Contains(log, "--kubeconfig") {
		t.Errorf("the server outside a cluster gives exit %d: %s", code, log)
	}
}
