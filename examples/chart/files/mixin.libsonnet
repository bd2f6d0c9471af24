// The rules and the dashboard of this directory, as a monitoring mixin.
local groups = std.parseYaml(importstr 'rules.yml').groups;

{
  _config+:: {
    // Selects the exporter's targets in CloudProviderExporterDown.
    cloudProviderExporterSelector: 'job=~".*cloud.provider.exporter.*"',
  },

  local selected(rule) = rule { expr: std.strReplace(rule.expr, 'job=~".*cloud.provider.exporter.*"', $._config.cloudProviderExporterSelector) },

  prometheusRules+:: { groups+: [g for g in groups if std.endsWith(g.name, '.records')] },
  prometheusAlerts+:: { groups+: [g { rules: std.map(selected, g.rules) } for g in groups if std.endsWith(g.name, '.alerts')] },
  grafanaDashboards+:: { 'cloud-provider-exporter.json': import 'dashboard.json' },
}
