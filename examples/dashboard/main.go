// Command dashboard prints the Grafana dashboard. It is a module of its own, so
// that the exporter does not depend on Grafana's SDK.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	latest = "node:cloud_provider_info:latest"
	// nodes is one series for each node that the variables select.
	nodes = latest + `{provider=~"$provider", cloud=~"$cloud", cloud_cluster=~"$cloud_cluster", cloud_region=~"$cloud_region"}`
	// selected narrows any of the exporter's series to those nodes.
	selected = " and on (job, instance, cluster) " + nodes
)

func main() {
	text, err := render()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
}

func render() (string, error) {
	//nolint:staticcheck // Only recent Grafanas import the schema that replaces this one.
	b := dashboard.NewDashboardBuilder("Cloud providers").Uid("cloud-provider-exporter").Tags([]string{"cloud_provider_exporter"}).
		Description("Where each node runs. Needs the exporter's recording rules.").Time("now-6h", "now").Refresh("1m").
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(filter("provider", "Provider")).WithVariable(filter("cloud", "Cloud")).
		WithVariable(filter("cloud_cluster", "Cluster")).WithVariable(filter("cloud_region", "Region"))

	b.WithRow(dashboard.NewRowBuilder("Fleet")).
		WithPanel(figure("Nodes", "count("+nodes+")").NoValue("None. Are the recording rules loaded?")).
		WithPanel(figure("Named clusters", "count(group by (provider, account_id, cloud_cluster) ("+nodes+" and "+latest+`{cloud_cluster!=""})) or vector(0)`)).
		WithPanel(alarm("Nodes failing detection", "sum(1 - cloud_provider_detection_success"+selected+")")).
		WithPanel(alarm("Nodes with a bad file", "sum(1 - cloud_provider_exporter_config_last_reload_successful"+selected+")")).
		WithPanel(breakdown("provider", "provider", 12)).WithPanel(breakdown("cloud", "cloud", 12)).
		WithPanel(breakdown("region", "cloud_region", 8)).WithPanel(breakdown("zone", "cloud_zone", 8)).
		WithPanel(breakdown("instance type", "instance_type", 8)).
		WithPanel(list("Nodes", 24, "Detection", "min by (node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, instance_type, capacity_type, account_id) ("+
			nodes+" * on (job, instance, cluster) group_left () cloud_provider_detection_success)"))

	b.WithRow(dashboard.NewRowBuilder("Detection")).
		WithPanel(graph("Nodes whose detection succeeds", "percentunit", "{{provider}}",
			"avg by (provider) ("+nodes+" * on (job, instance, cluster) group_left () cloud_provider_detection_success)").Max(1)).
		WithPanel(graph("Source failures by reason", "ops", "{{method}}: {{reason}}",
			"sum by (method, reason) (rate(cloud_provider_metadata_failures_total[15m])"+selected+")").
			Description("These rise on healthy nodes too, as behind hop limit 1.")).
		WithPanel(graph("Mean time of a detection", "s", "detection", mean("cloud_provider_detection_duration_seconds", "sum"))).
		WithPanel(graph("Mean time of a request", "s", "{{method}}", mean("cloud_provider_metadata_duration_seconds", "sum by (method)")))

	b.WithRow(dashboard.NewRowBuilder("Connectivity")).
		WithPanel(graph("Nodes that reach each target", "percentunit", "{{target}}",
			"avg by (target) (cloud_provider_connectivity_success"+selected+")").Max(1).NoValue("No --connectivity.url is set.")).
		WithPanel(list("Checks", 12, "Check", "min by (node, target, proxy) (cloud_provider_connectivity_success"+
			" * on (job, instance, cluster) group_left (node) "+nodes+
			" * on (job, instance, cluster) group_left (proxy) (topk by (job, instance, cluster) (1, cloud_provider_exporter_proxy_info)"+
			" or on (job, instance, cluster) "+nodes+"))").NoValue("No --connectivity.url is set."))

	built, err := b.Build()
	if err != nil {
		return "", err
	}
	for i, p := range built.Panels {
		if id := uint32(i + 1); p.Panel != nil {
			p.Panel.Id = &id
		} else {
			p.RowPanel.Id = id
		}
	}
	text, err := json.MarshalIndent(built, "", "  ")
	return string(text) + "\n", err
}

// mean is exact where a quantile of three buckets would not be. It takes the
// classic histogram or the native one, whichever Prometheus keeps, over a window
// that holds several refreshes.
func mean(histogram, sum string) string {
	rate := func(wrap, suffix string) string {
		return fmt.Sprintf("%s (%s(rate(%s%s[15m]))%s)", sum, wrap, histogram, suffix, selected)
	}
	return rate("", "_sum") + " / " + rate("", "_count") + " or " + rate("histogram_sum", "") + " / " + rate("histogram_count", "")
}
