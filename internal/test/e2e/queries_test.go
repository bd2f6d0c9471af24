//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// requestsOn returns the series of a pod that answers so many requests a second, with and without its node's name.
func requestsOn(node string, good, bad int, withNode bool) []series {
	pod := `namespace="shop", pod="web-` + node + `"`
	all := []series{{fmt.Sprintf(`kube_pod_info{%s, node=%q}`, pod, node), "1x60"}}
	if withNode {
		pod += `, node="` + node + `"`
	}
	for code, perSecond := range map[int]int{200: good, 503: bad} {
		if perSecond > 0 {
			all = append(all, series{fmt.Sprintf(`http_requests_total{%s, code="%d"}`, pod, code), fmt.Sprintf("0+%dx60", 60*perSecond)})
		}
	}
	return all
}

func TestDocumentedQueries(t *testing.T) {
	// Two spot machines have gone by the time of the query, and "bare" has no exporter.
	fleet := [][]series{
		exporterOn("a", `cloud_zone="a", capacity_type="on-demand", image_id="new"`, "1x60"),
		exporterOn("b", `cloud_zone="b", capacity_type="spot", image_id="old", instance_type="large"`, "1x60"),
		exporterOn("c", `cloud_zone="c", image_id="new"`, "1x60"),
		exporterOn("gone-1", `cloud_zone="b", capacity_type="spot", image_id="old"`, "1x10 stale"),
		exporterOn("gone-2", `cloud_zone="b", capacity_type="spot", image_id="old"`, "1x10 stale"),
		nodeExportersOn("a", "b", "c", "bare"),
	}
	notice := func(node, kind string, deadline int) []series {
		labels := "{" + target(node, "pod-"+node) + `, kind="` + kind + `"}`
		return []series{{"cloud_provider_notice_pending" + labels, "1x60"}, {"cloud_provider_notice_deadline_timestamp_seconds" + labels, fmt.Sprint(deadline, "x60")}}
	}
	notices := [][]series{notice("b", "preemption", 1900), notice("b", "termination", 1900), notice("a", "reboot", 900_000), notice("c", "maintenance", 1900)}
	requests := func(withNode bool) [][]series {
		return [][]series{requestsOn("a", 3, 1, withNode), requestsOn("b", 4, 0, withNode), requestsOn("c", 0, 2, withNode), requestsOn("bare", 1, 1, withNode)}
	}
	ratios := []sample{{`{cloud_zone="a", capacity_type="on-demand"}`, 0.25}, {`{cloud_zone="b", capacity_type="spot"}`, 0}, {`{cloud_zone="c"}`, 1}, {"{}", 0.5}}

	cases := map[string]struct {
		more [][]series
		want []sample
	}{
		"CPU by zone": {
			[][]series{{{`node_cpu_seconds_total{instance="a:9100", mode="user"}`, "0+60x60"}, {`node_cpu_seconds_total{instance="bare:9100", mode="user"}`, "0+120x60"}}},
			[]sample{{`{cloud_zone="a"}`, 1}, {"{}", 2}},
		},
		"Errors by zone and spot":     {requests(true), ratios},
		"Errors without a node label": {requests(false), ratios},
		"Another exporter on a VM": {
			[][]series{{{`mysql_up{instance="a:9104"}`, "1x60"}, {`mysql_up{instance="a:9105"}`, "0x60"}}},
			[]sample{{`{instance="a:9104", host="a", cloud_zone="a"}`, 1}, {`{instance="a:9105", host="a", cloud_zone="a"}`, 0}},
		},
		"Share of spot machines":             {nil, []sample{{"{}", 0.333333}}},
		"Nodes by image":                     {nil, []sample{{`{image_id="new"}`, 2}, {`{image_id="old"}`, 1}}},
		"Pods on a node that is about to go": {append(requests(true), notices...), []sample{{`{namespace="shop", pod="web-b", node="b"}`, 1}}},
		"Spot interruptions in the last day": {notices, []sample{{`{instance_type="large", cloud_zone="b"}`, 1}}},
	}
	for heading, c := range cases {
		t.Run(heading, func(t *testing.T) {
			rounded := "round(" + documented(t, "querying.md", heading, "promql") + ", 0.000001)"
			play(t, append(c.more, fleet...), during(30, 30, rounded, c.want...))
		})
	}
	var queries int
	for _, page := range fake.Must(filepath.Glob("docs/*.md")) {
		queries += strings.Count(string(fake.Must(os.ReadFile(page))), "```promql")
	}
	if queries != len(cases) {
		t.Errorf("the docs have %d queries, and %d are tested", queries, len(cases))
	}
}
