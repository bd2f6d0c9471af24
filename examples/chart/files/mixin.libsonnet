// The monitoring mixin. rules.yml and dashboard.json are built from it, with these defaults.
{
  _config+:: {
    // The target label that tells your clusters apart. Series may lack it.
    clusterLabel: 'cluster',
    cloudProviderExporterSelector: 'job=~".*cloud.provider.exporter.*"',
    nodeExporterSelector: 'job!=""',
    // Each alert adds its own anchor.
    cloudProviderRunbookURL: 'https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md',
  },

  prometheusRules+:: { groups+: (import 'records.libsonnet')($._config) },
  prometheusAlerts+:: { groups+: (import 'alerts.libsonnet')($._config) },
  grafanaDashboards+:: { 'cloud-provider-exporter.json': (import 'dashboard.libsonnet')($._config) },
}
