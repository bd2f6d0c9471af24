package main

import (
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

func source() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

// filter's All is a pattern that also matches the nodes where the label is empty.
func filter(label, title string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(label).Label(title).Datasource(source()).
		Query(dashboard.StringOrMap{String: new("label_values(" + machines + ", " + label + ")")}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc).
		Multi(true).IncludeAll(true).AllValue(".*").
		Current(dashboard.VariableOption{
			Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		})
}

func query(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId("A").Expr(expr)
}

func colours(steps ...dashboard.Threshold) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(steps)
}

func lastValue() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}

func figure(title, expr string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Datasource(source()).Span(4).Height(4).WithTarget(query(expr).Instant()).
		ReduceOptions(lastValue()).GraphMode(common.BigValueGraphModeNone).Orientation(common.VizOrientationAuto).
		Thresholds(colours(dashboard.Threshold{Color: "text"}))
}

// alarm is a figure that should be 0.
func alarm(title, expr string) *stat.PanelBuilder {
	return figure(title, expr).Thresholds(colours(dashboard.Threshold{Color: "green"}, dashboard.Threshold{Color: "red", Value: new(1.0)}))
}

func breakdown(title, label string) *bargauge.PanelBuilder {
	expr := fmt.Sprintf(`sort_desc(count by (%[1]s) (label_replace(%s, "%[1]s", "(empty)", "%[1]s", "")))`, label, nodes)
	return bargauge.NewPanelBuilder().Title("Nodes by " + title).Datasource(source()).Span(8).Height(8).
		WithTarget(query(expr).Instant().LegendFormat("{{" + label + "}}")).ReduceOptions(lastValue()).DisplayName("${__field.labels." + label + "}").
		Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).Min(0).Decimals(0).
		Thresholds(colours(dashboard.Threshold{Color: "blue"}))
}

func graph(title, unit, legend, expr string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Datasource(source()).Span(12).Height(8).Unit(unit).Min(0).
		WithTarget(query(expr).Range().LegendFormat(legend)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom))
}

// list is a table with the node first, and the value in the named column.
func list(title string, span uint32, column, expr string) *table.PanelBuilder {
	type organize struct {
		Exclude map[string]bool   `json:"excludeByName"`
		Rename  map[string]string `json:"renameByName"`
		Index   map[string]int    `json:"indexByName"`
	}
	return table.NewPanelBuilder().Title(title).Datasource(source()).Span(span).Height(8).Filterable(true).
		WithTarget(query(expr).Instant().Format(prometheus.PromQueryFormatTable)).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: organize{
			Exclude: map[string]bool{"Time": true}, Index: map[string]int{"node": 0, "Value": 1, "provider": 2},
			Rename: map[string]string{"Value": column, "cloud_cluster": "cluster", "cloud_region": "region", "cloud_zone": "zone"},
		}})
}

// statuses is a list whose values read as words.
func statuses(title string, span uint32, column, expr string) *table.PanelBuilder {
	words := dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: map[string]dashboard.ValueMappingResult{
		"-1": {Text: new("exporter down"), Color: new("red")},
		"0":  {Text: new("failing"), Color: new("red")},
		"1":  {Text: new("ok"), Color: new("green")},
	}}
	return list(title, span, column, expr).OverrideByName(column, []dashboard.DynamicConfigValue{
		{Id: "mappings", Value: []dashboard.ValueMap{words}},
		{Id: "custom.cellOptions", Value: json.RawMessage(`{"type":"color-text"}`)},
	})
}

// deadline shows a column of milliseconds as times, and 0 as a time that is not known.
func deadline() []dashboard.DynamicConfigValue {
	none := dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: map[string]dashboard.ValueMappingResult{"0": {Text: new("not given")}}}
	return []dashboard.DynamicConfigValue{{Id: "unit", Value: "dateTimeAsIso"}, {Id: "mappings", Value: []dashboard.ValueMap{none}}}
}

// explainLink works where the browser can reach the address that Prometheus scrapes.
func explainLink() []dashboard.DynamicConfigValue {
	return []dashboard.DynamicConfigValue{{
		Id: "links", Value: json.RawMessage(`[{"title":"Open /explain","url":"http://${__data.fields.instance}/explain","targetBlank":true}]`),
	}}
}
