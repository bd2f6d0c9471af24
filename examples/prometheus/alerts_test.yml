rule_files: [../chart/files/rules.yml]
group_eval_order: [cloud_provider_exporter.records, cloud_provider_exporter.alerts]

tests:
  - name: a fleet behind hop limit 1 with a name set fires nothing
    interval: 1m
    input_series:
      - {series: 'up{job="cloud_provider_exporter", instance="a"}', values: 1x60 0x3 1x60}
      - {series: 'up{job="other", instance="b"}', values: 0x120}
      - {series: 'cloud_provider_info{job="cloud_provider_exporter", instance="a", node="n1", provider="eks", cluster="prod"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="a", node="n1"}', values: 1x120}
      - {series: 'cloud_provider_source_info{job="cloud_provider_exporter", instance="a", field="cluster", source="override"}', values: 1x120}
      - {series: 'cloud_provider_metadata_failures_total{job="cloud_provider_exporter", instance="a", reason="hop_limit"}', values: 0+1x120}
      - {series: 'cloud_provider_detection_success{job="cloud_provider_exporter", instance="a"}', values: 1x30 0x5 1x90}
      - {series: 'cloud_provider_detection_last_success_timestamp_seconds{job="cloud_provider_exporter", instance="a"}', values: 1+60x120}
      - {series: 'cloud_provider_exporter_config_last_reload_successful{job="cloud_provider_exporter", instance="a"}', values: 1x120}
      - {series: 'cloud_provider_connectivity_success{job="cloud_provider_exporter", instance="a", target="t"}', values: 1x40 0x2 1x80}
      # The same name from a node that has prefixed labels, and an unmanaged node without one.
      - {series: 'cloud_provider_info{job="cloud_provider_exporter", instance="c", node="n2", provider="eks", cloud_cluster="prod"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="c", node="n2"}', values: 1x120}
      - {series: 'cloud_provider_source_info{job="cloud_provider_exporter", instance="c", field="cluster", source="override"}', values: 1x120}
      - {series: 'cloud_provider_info{job="cloud_provider_exporter", instance="d", node="n3", provider="generic"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="d", node="n3"}', values: 1x120}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 2h, exp_samples: []}
      - {expr: 'count(node:cloud_provider_info:latest)', eval_time: 2h, exp_samples: [{value: 3}]}

  - name: each fault fires once for its cluster, and not before its time
    interval: 1m
    input_series:
      - {series: 'cloud_provider_detection_success{job="j", cluster="c", instance="a"}', values: 0x120}
      - {series: 'cloud_provider_detection_success{job="j", cluster="c", instance="b"}', values: 0x120}
      - {series: 'cloud_provider_detection_last_success_timestamp_seconds{job="j", cluster="c", instance="a"}', values: 60x120}
      - {series: 'cloud_provider_detection_last_success_timestamp_seconds{job="j", cluster="c", instance="b"}', values: 0x120}
      - {series: 'cloud_provider_exporter_config_last_reload_successful{job="j", cluster="c", instance="a"}', values: 0x120}
      - {series: 'cloud_provider_connectivity_success{job="j", cluster="c", instance="a", target="t"}', values: 0x120}
      - {series: 'up{job="cloud-provider-exporter", cluster="c", instance="e"}', values: 0x120}
      # The target label must not pass for a name that the exporter found.
      - {series: 'up{job="j", cluster="c", instance="a"}', values: 1x120}
      - {series: 'cloud_provider_info{job="j", cluster="c", instance="a", node="n1", provider="eks"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="j", cluster="c", instance="a", node="n1"}', values: 1x120}
      # Two names, one of them under the prefixed label.
      - {series: 'cloud_provider_info{job="k", instance="a", node="n1", provider="aks", cluster="Shop"}', values: 1x120}
      - {series: 'cloud_provider_info{job="k", instance="b", node="n2", provider="aks", cloud_cluster="shop"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="k", instance="a", node="n1"}', values: 1x120}
      - {series: 'cloud_provider_instance_info{job="k", instance="b", node="n2"}', values: 1x120}
      - {series: 'cloud_provider_source_info{job="k", instance="a", field="cluster"}', values: 1x120}
      - {series: 'cloud_provider_source_info{job="k", instance="b", field="cluster"}', values: 1x120}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, job, cluster) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {value: 1, labels: '{alertname="CloudProviderDetectionFailing", job="j", cluster="c"}'}
          - {value: 1, labels: '{alertname="CloudProviderResultStale", job="j", cluster="c"}'}
          - {value: 1, labels: '{alertname="CloudProviderClusterUnnamed", job="j", cluster="c"}'}
          - {value: 1, labels: '{alertname="CloudProviderClusterNameConflict", job="k"}'}
          - {value: 1, labels: '{alertname="CloudProviderExporterDown", job="cloud-provider-exporter", cluster="c"}'}
          - {value: 1, labels: '{alertname="CloudProviderReloadFailed", job="j", cluster="c"}'}
          - {value: 1, labels: '{alertname="CloudProviderConnectivityLost", job="j", cluster="c"}'}
    alert_rule_test:
      - alertname: CloudProviderResultStale
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: j, cluster: c, severity: warning}
            exp_annotations:
              summary: The labels of 1 of the nodes have not been confirmed for an hour.
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderresultstale
