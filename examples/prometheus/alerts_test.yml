rule_files: [../chart/files/rules.yml]
evaluation_interval: 1m
tests:
  - name: an exporter that is down keeps its place after the join has expired
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x5 stale
      - series: 'up{job="cloud_provider_exporter", instance="n1"}'
        values: 1x5 0x115
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples: []
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CloudProviderExporterDown", node="n1"}', value: 1}
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="CloudProviderExporterDown", node="n1"}', value: 1}

  - name: an exporter that has never answered
    interval: 1m
    input_series:
      - series: 'up{job="cloud_provider_exporter", instance="n1"}'
        values: 0x30
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CloudProviderExporterDown"}', value: 1}

  - name: a machine that dies and is removed
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x5 stale
      - series: 'up{job="cloud_provider_exporter", instance="n1"}'
        values: 1x5 0x17 stale
    promql_expr_test:
      - expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])'
        eval_time: 60m
        exp_samples: []

  - name: a bad proxy file explains the rest
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_exporter_config_last_reload_successful{job="cloud_provider_exporter", instance="n1"}'
        values: 0x30 1x60
      - series: 'cloud_provider_connectivity_success{job="cloud_provider_exporter", instance="n1", target="a"}'
        values: 0x90
      - series: 'cloud_provider_connectivity_success{job="cloud_provider_exporter", instance="n1", target="b"}'
        values: 0x90
      - series: 'cloud_provider_detection_success{job="cloud_provider_exporter", instance="n1"}'
        values: 0x90
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="CloudProviderReloadFailed", node="n1"}', value: 1}
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="CloudProviderConnectivityLost", node="n1"}', value: 1}

  - name: a check that fails now and then does not hide a failing detection
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_connectivity_success{job="cloud_provider_exporter", instance="n1", target="a"}'
        values: 1x5 0 1x5 0 1x5 0 1x5
      - series: 'cloud_provider_detection_success{job="cloud_provider_exporter", instance="n1"}'
        values: 0x30
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CloudProviderDetectionFailing", node="n1"}', value: 1}

  - name: a textfile that is no longer written
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_detection_success{job="cloud_provider_exporter", instance="n1"}'
        values: 1x90
      - series: 'cloud_provider_detection_last_success_timestamp_seconds{job="cloud_provider_exporter", instance="n1"}'
        values: 60x90
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 60m
        exp_samples: []
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="CloudProviderResultStale", node="n1"}', value: 1}

  - name: a blind node
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_notice_poll_success{job="cloud_provider_exporter", instance="n1"}'
        values: 0x30
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 10m
        exp_samples: []
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CloudProviderNoticesUnavailable", node="n1"}', value: 1}

  - name: a reboot becomes a warning a day before
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_notice_pending{job="cloud_provider_exporter", instance="n1", kind="reboot"}'
        values: 1x60 0x30
      - series: 'cloud_provider_notice_deadline_timestamp_seconds{job="cloud_provider_exporter", instance="n1", kind="reboot"}'
        values: 88200x60 stale
    promql_expr_test:
      - expr: 'group by (alertname, node, severity) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CloudProviderRebootOrTerminationScheduled", node="n1", severity="info"}', value: 1}
      - expr: 'group by (alertname, node, severity) (ALERTS{alertstate="firing"})'
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="CloudProviderRebootOrTerminationScheduled", node="n1", severity="warning"}', value: 1}
      - expr: 'group by (alertname, node, severity) (ALERTS{alertstate="firing"})'
        eval_time: 65m
        exp_samples: []

  - name: a termination without a deadline, and one that follows the loss of a spot machine
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x120
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n2", node="n2", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x10
      - series: 'cloud_provider_notice_pending{job="cloud_provider_exporter", instance="n1", kind="termination"}'
        values: 1x10
      - series: 'cloud_provider_notice_pending{job="cloud_provider_exporter", instance="n2", kind="termination"}'
        values: 1x10
      - series: 'cloud_provider_notice_pending{job="cloud_provider_exporter", instance="n2", kind="preemption"}'
        values: 1x10
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="CloudProviderRebootOrTerminationScheduled", node="n1"}', value: 1}

  - name: a managed cluster without a name
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="eks", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x40
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n2", node="n2", provider="eks", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x40
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="vm", node="vm", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x40
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 25m
        exp_samples: []
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="CloudProviderClusterUnnamed"}', value: 1}

  - name: two names for one cluster
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a", cloud_cluster="a", pod="p1"}'
        values: 1x40
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n2", node="n2", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a", cloud_cluster="A", pod="p2"}'
        values: 1x40
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="CloudProviderClusterNameConflict"}', value: 1}

  - name: two machines with one name and instance raise one alert
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a", instance_id="1"}'
        values: 1x40
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="n1", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="b", instance_id="2"}'
        values: 1x40
      - series: 'node_uname_info{job="node", instance="n1"}'
        values: 1x40
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="CloudProviderDuplicateNodeName", node="n1"}', value: 1}

  - name: the exporter's target does not have node_exporter's instance
    interval: 1m
    input_series:
      - series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="10.0.0.7:19637", node="n1", provider="aws", cloud="aws", account_id="1", cloud_region="r", cloud_zone="a"}'
        values: 1x40
      - series: 'node_uname_info{job="node", instance="n1"}'
        values: 1x40
    promql_expr_test:
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 25m
        exp_samples: []
      - expr: 'group by (alertname, node) (ALERTS{alertstate="firing"})'
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="CloudProviderNodeUnknown"}', value: 1}

  - name: services that disagree on the proxy, and services that change it together
    interval: 1m
    input_series:
      - series: 'cloud_provider_host_proxy_info{job="node", instance="n1", service="k3s", proxy="http://site:8080"}'
        values: 1x30
      - series: 'cloud_provider_host_proxy_info{job="node", instance="n1", service="containerd"}'
        values: 1x30
      - series: 'cloud_provider_host_proxy_info{job="node", instance="n2", service="k3s", proxy="http://factory:3128"}'
        values: 1x5 stale
      - series: 'cloud_provider_host_proxy_info{job="node", instance="n2", service="k3s", proxy="http://site:8080"}'
        values: _x6 1x24
    promql_expr_test:
      - expr: 'group by (alertname, instance) (ALERTS{alertstate="firing"})'
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="CloudProviderHostProxyMismatch", instance="n1"}', value: 1}
