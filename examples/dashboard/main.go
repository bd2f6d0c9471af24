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
	machines = "machine:cloud_provider_info:last_seen"
	filters  = `provider=~"$provider", cloud=~"$cloud", account_id=~"$account_id", cloud_cluster=~"$cloud_cluster", cloud_region=~"$cloud_region"`
	// newest leaves out the replaced series that last five minutes after Prometheus restarts.
	newest = "topk by (cluster, node, machine) (1, topk by (cluster, job, instance) (1, " + machines + "))"
	// nodes is a 1 for each machine that the variables select.
	nodes = "((" + machines + "{" + filters + "} and " + newest + ") > bool 0)"
	// selected narrows any of the exporter's series to those machines.
	selected = " and on (job, instance, cluster) " + nodes
	// withNodes adds the labels that follow it to any of the exporter's series.
	withNodes = " * on (job, instance, cluster) group_left "
	// health is 1 if detection succeeds, 0 if it fails, and -1 if the exporter is down.
	health = "(" + nodes + withNodes + "() cloud_provider_detection_success or -" + nodes + ")"

	targets = "target:cloud_provider_info:join"
	// busyCores keeps the targets that match no machine, whatever the variables say.
	busyCores = `sum by (cloud_zone) (sum by (cluster, job, instance) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal"}[5m]))` +
		" * on (cluster, job, instance) group_left (cloud_zone) ((" + targets + "{" + filters + "} or " + targets + `{provider="unknown"})` +
		" and topk by (cluster, job, instance) (1, timestamp(" + targets + "))))"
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
		WithVariable(filter("account_id", "Account")).
		WithVariable(filter("cloud_cluster", "Cluster")).WithVariable(filter("cloud_region", "Region"))

	b.WithRow(dashboard.NewRowBuilder("Fleet")).
		WithPanel(figure("Nodes", "count("+nodes+")").NoValue("None. Are the recording rules loaded?")).
		WithPanel(figure("Named clusters", "count(group by (provider, account_id, cloud_cluster) ("+nodes+" and "+machines+`{cloud_cluster!=""})) or vector(0)`)).
		WithPanel(figure("Spot share", "(count("+nodes+" and "+machines+`{capacity_type="spot"}) or vector(0)) / count(`+nodes+")").Unit("percentunit")).
		WithPanel(alarm("Exporters down", `count((up{job=~".*cloud.provider.exporter.*"} or up`+selected+") == 0) or vector(0)")).
		WithPanel(alarm("Nodes failing detection", "sum(1 - cloud_provider_detection_success"+selected+")")).
		WithPanel(alarm("Nodes with a bad file", "sum(1 - cloud_provider_exporter_config_last_reload_successful"+selected+")")).
		WithPanel(graph("Nodes over time", "none", "{{provider}}", "count by (provider) ("+nodes+")").Decimals(0)).
		WithPanel(graph("Cores in use by zone", "none", "{{cloud_zone}}", busyCores).NoValue("No node_exporter is scraped.")).
		WithPanel(breakdown("provider", "provider")).WithPanel(breakdown("cloud", "cloud")).WithPanel(breakdown("pool", "node_pool")).
		WithPanel(breakdown("region", "cloud_region")).WithPanel(breakdown("zone", "cloud_zone")).
		WithPanel(breakdown("instance type", "instance_type")).
		WithPanel(statuses("Nodes", 24, "Detection", "min by (node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, instance_type, "+
			"capacity_type, node_pool, account_id, instance_id, instance) "+health).OverrideByName("node", explainLink()))

	b.WithRow(dashboard.NewRowBuilder("Notices")).
		WithPanel(list("Pending notices", 12, "Due", "min by (node, kind, instance_id, instance_type, cloud_zone, instance) ("+
			"(1000 * cloud_provider_notice_deadline_timestamp_seconds or 0 * (cloud_provider_notice_pending == 1))"+
			withNodes+"(node, instance_id, instance_type, cloud_zone) "+nodes+")").
			OverrideByName("Due", deadline()).OverrideByName("node", explainLink()).NoValue("None, or --notices is off.")).
		WithPanel(graph("Spot interruptions in the last day", "none", "{{instance_type}} in {{cloud_zone}}",
			`count by (instance_type, cloud_zone) (max_over_time(node:cloud_provider_notice_pending:seen{kind="preemption", cloud=~"$cloud"}[1d]))`).
			Decimals(0).Description("Of the filters, only Cloud applies here.").NoValue("None, or --notices is off."))

	b.WithRow(dashboard.NewRowBuilder("Detection")).
		WithPanel(graph("Nodes whose detection succeeds", "percentunit", "{{provider}}",
			"avg by (provider) (clamp_min("+health+", 0))").Max(1)).
		WithPanel(graph("Source failures by reason", "ops", "{{method}}: {{reason}}",
			"sum by (method, reason) (rate(cloud_provider_metadata_failures_total[15m])"+selected+")").
			Description("These rise on healthy nodes too, as behind hop limit 1.")).
		WithPanel(graph("Mean time of a detection", "s", "detection", mean("cloud_provider_detection_duration_seconds", "sum"))).
		WithPanel(graph("Mean time of a request", "s", "{{method}}", mean("cloud_provider_metadata_duration_seconds", "sum by (method)")))

	b.WithRow(dashboard.NewRowBuilder("Connectivity")).
		WithPanel(graph("Nodes that reach each target", "percentunit", "{{target}}",
			"avg by (target) (cloud_provider_connectivity_success"+selected+")").Max(1).NoValue("No --connectivity.url is set.")).
		WithPanel(statuses("Checks", 12, "Check", "min by (node, target, proxy) (cloud_provider_connectivity_success"+
			withNodes+"(node) "+nodes+
			withNodes+"(proxy) (topk by (job, instance, cluster) (1, cloud_provider_exporter_proxy_info)"+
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
