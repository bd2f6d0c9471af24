//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// series is an input of promtool's unit tests, with one sample a minute.
type series struct {
	Series string `json:"series"`
	Values string `json:"values"`
}

type sample struct {
	Labels string  `json:"labels"`
	Value  float64 `json:"value"`
}

type check struct {
	Expr    string   `json:"expr"`
	Time    string   `json:"eval_time"`
	Samples []sample `json:"exp_samples"`
}

// during expects the same samples of a query in each of these minutes.
func during(first, last int, promql string, want ...sample) (checks []check) {
	for minute := first; minute <= last; minute++ {
		checks = append(checks, check{promql, fmt.Sprint(minute, "m"), want})
	}
	return checks
}

// play runs the shipped rules on the series.
func play(t *testing.T, inputs [][]series, checks ...[]check) {
	t.Helper()
	text := fmt.Sprintf(`{"rule_files": [%q], "evaluation_interval": "1m", "tests": [{"interval": "1m", "input_series": %s, "promql_expr_test": %s}]}`,
		shippedRules(), fake.Must(json.Marshal(slices.Concat(inputs...))), fake.Must(json.Marshal(slices.Concat(checks...))))
	run(t, "", "promtool", "test", "rules", fake.Disk{Dir: t.TempDir()}.Write("test.yml", text))
}

func target(node, pod string) string {
	return fmt.Sprintf(`job="cloud-provider-exporter", instance="%s:9100", pod=%q`, node, pod)
}

// exporterOn returns the series of a pod of the DaemonSet.
func exporterOn(node, labels, scraped string) []series {
	own := target(node, "pod-"+node)
	return []series{
		{"up{" + own + "}", scraped},
		{fmt.Sprintf(`cloud_provider_instance_info{%s, node=%q, %s}`, own, node, labels), scraped},
	}
}

// clusterPodOn returns the series of a cluster pod on the first of the Nodes, which are all in the zone "node".
func clusterPodOn(pod, scraped string, nodes ...string) []series {
	own := target(nodes[0], pod)
	all := []series{
		{"up{" + own + "}", scraped},
		{"cloud_provider_nodes_sync_success{" + own + "}", scraped},
		{fmt.Sprintf(`cloud_provider_instance_info{%s, node=%q, cloud_zone=%q}`, own, nodes[0], pod), scraped},
	}
	for _, node := range nodes {
		all = append(all, series{fmt.Sprintf(`cloud_provider_node_info{%s, node=%q, cloud_zone="node"}`, target(node, pod), node), scraped})
	}
	return all
}

func nodeExportersOn(nodes ...string) (all []series) {
	for _, node := range nodes {
		all = append(all, series{`node_uname_info{job="node", instance="` + node + `:9100"}`, "1x1600"})
	}
	return all
}

const firing = `count by (alertname, scope) (ALERTS{alertstate="firing"})`

func fires(name string, count float64) sample {
	return sample{`{alertname="CloudProvider` + name + `"}`, count}
}

func zonesAre(first, last int, zones fake.Labels) (checks []check) {
	var want []sample
	for node, zone := range zones {
		want = append(want, sample{fmt.Sprintf("{node=%q, cloud_zone=%q}", node, zone), 1})
	}
	for _, key := range []string{"node", "instance"} {
		checks = append(checks, during(first, last, "count by (node, cloud_zone) ("+key+":cloud_provider_info:join)", want...)...)
	}
	return checks
}

func TestRecordsOfAWholeCluster(t *testing.T) {
	t.Run("a machine's own exporter wins for an hour, also on the cluster pod's machine", func(t *testing.T) {
		const own = `cloud_zone="own", instance_id="i-1"`
		play(t, [][]series{clusterPodOn("first", "1x120", "a", "b", "c"), exporterOn("a", own, "1x20 stale"), exporterOn("b", own, "1x20 stale"), nodeExportersOn("a", "b", "c")},
			zonesAre(1, 79, fake.Labels{"a": "own", "b": "own", "c": "node"}),
			zonesAre(84, 90, fake.Labels{"a": "first", "b": "node", "c": "node"}),
			during(1, 90, firing))
	})
	t.Run("a new cluster pod replaces the old one's labels", func(t *testing.T) {
		play(t, [][]series{clusterPodOn("first", "1x20 stale", "a", "b"), clusterPodOn("second", "_x20 1x60", "a", "b")},
			zonesAre(23, 30, fake.Labels{"a": "second", "b": "node"}))
	})
	t.Run("the labels outlast the cluster pod, whose loss is an alert", func(t *testing.T) {
		play(t, [][]series{clusterPodOn("first", "1x20 stale", "a", "b"), nodeExportersOn("a", "b")},
			zonesAre(1, 79, fake.Labels{"a": "first", "b": "node"}), zonesAre(85, 85, nil),
			during(42, 120, firing, fires("ExporterMissing", 2)))
	})
}

func TestAlertStories(t *testing.T) {
	const zone = `cloud_zone="z"`
	t.Run("eleven machines fail, and one recovers", func(t *testing.T) {
		var inputs [][]series
		for i, values := range append(slices.Repeat([]string{"0x90"}, 10), "0x39 1x50") {
			node := fmt.Sprint("n", i)
			inputs = append(inputs, exporterOn(node, zone, "1x90"), []series{{"cloud_provider_detection_success{" + target(node, "pod-"+node) + "}", values}})
		}
		play(t, inputs, during(0, 13, firing),
			during(16, 39, firing, sample{`{alertname="CloudProviderDetectionFailing", scope="fleet"}`, 1}),
			during(40, 40, "group("+firing+")", sample{"{}", 1}), during(41, 60, firing, fires("DetectionFailing", 10)))
	})
	t.Run("the exporter goes, and its machine stays", func(t *testing.T) {
		play(t, [][]series{exporterOn("stays", zone, "1x29 stale"), exporterOn("goes", zone, "1x29 stale"), nodeExportersOn("stays")},
			during(0, 45, firing), during(51, 120, firing, fires("ExporterMissing", 1)),
			during(1580, 1580, firing, fires("NodeUnknown", 1)))
	})
	t.Run("a crash loop is an alert, and a scrape that fails now and then is none", func(t *testing.T) {
		play(t, [][]series{
			{{"up{" + target("loop", "a") + "}", strings.Repeat("1 0 0 0 0 ", 20)}},
			{{"up{" + target("faster-loop", "c") + "}", strings.Repeat("1 0 ", 50)}},
			{{"up{" + target("flaky", "b") + "}", strings.Repeat("1x8 0 ", 10)}},
		}, during(25, 90, firing, fires("ExporterDown", 2)))
	})
	t.Run("a pod that is down beside one that works", func(t *testing.T) {
		play(t, [][]series{exporterOn("a", zone, "1x60"), {{"up{" + target("a", "cluster") + "}", "0x60"}}},
			during(16, 60, firing, fires("ExporterDown", 1)))
	})
	t.Run("the watch stays broken", func(t *testing.T) {
		play(t, [][]series{{{"cloud_provider_nodes_sync_success{" + target("a", "cluster") + "}", "1x9 0x60"}}},
			during(0, 24, firing), during(26, 60, firing, fires("NodesOutOfSync", 1)))
	})
	t.Run("two appliances in one job are two clusters", func(t *testing.T) {
		play(t, [][]series{{
			{`cloud_provider_instance_info{job="hosts", instance="a", node="a", cloud_cluster="a"}`, "1x60"},
			{`cloud_provider_instance_info{job="hosts", instance="b", node="b", cloud_cluster="b"}`, "1x60"},
		}}, during(60, 60, firing))
	})
}

// Azure, Amazon and Mimir take no more.
func TestGroupsHaveAtMost20Rules(t *testing.T) {
	var file struct {
		Groups []struct {
			Name  string
			Rules []yaml.Node
		}
	}
	if err := yaml.Unmarshal(fake.Must(os.ReadFile(shippedRules())), &file); err != nil || len(file.Groups) == 0 {
		t.Fatal("no groups:", err)
	}
	for _, group := range file.Groups {
		if len(group.Rules) > 20 {
			t.Errorf("%s has %d rules", group.Name, len(group.Rules))
		}
	}
}
