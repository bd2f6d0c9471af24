// The files that make generate builds from the mixin.
local mixin = import 'mixin.libsonnet';

{
  'rules.yml':
    '# Built from mixin.libsonnet by make generate. The comments are in records.libsonnet and alerts.libsonnet.\n' +
    std.manifestYamlDoc({ groups: mixin.prometheusRules.groups + mixin.prometheusAlerts.groups }, true, quote_keys=false),
  'dashboard.json': std.manifestJsonEx(mixin.grafanaDashboards['cloud-provider-exporter.json'], '  '),
}
