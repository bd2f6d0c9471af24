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
      - {series: 'cloud_provider_metadata_failures_total{job="j", cluster="c", instance="a", method="metadata", reason="timeout"}', values: 1+1x120}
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
              description: "Nodes (at most 10): n1. Failures of their sources: metadata (timeout). The labels are those of the last detection that succeeded."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderresultstale
      - alertname: CloudProviderDetectionFailing
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: j, cluster: c, severity: warning}
            exp_annotations:
              summary: "Detection is failing on 2 of the nodes."
              description: "Nodes (at most 10): n1. Failures of their sources: metadata (timeout). A node's /explain has the remedy."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderdetectionfailing
      - alertname: CloudProviderClusterUnnamed
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: j, cluster: c, severity: warning, provider: eks}
            exp_annotations:
              summary: "The cluster has no name on 1 of the nodes."
              description: "Nodes (at most 10): n1. No source told them the name of this eks cluster. Set the chart's clusterName, or --cluster-name."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusterunnamed
      - alertname: CloudProviderClusterNameConflict
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: k, severity: warning}
            exp_annotations:
              summary: "The nodes give the cluster 2 names."
              description: "Each name, with one node that gives it: Shop (n1) shop (n2)."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusternameconflict
      - alertname: CloudProviderReloadFailed
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: j, cluster: c, severity: warning}
            exp_annotations:
              summary: "A config, proxy or CA file is bad on 1 of the nodes."
              description: "Nodes (at most 10): n1. The last good settings stay in force. A node's /explain names the file and the line."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderreloadfailed
      - alertname: CloudProviderConnectivityLost
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: j, cluster: c, severity: warning, target: t}
            exp_annotations:
              summary: "t cannot be reached from 1 of the nodes."
              description: "Nodes (at most 10): n1. A node's /explain says whether the proxy, DNS, TLS or the answer is at fault."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderconnectivitylost

  - name: an exporter that is down for hours keeps its labels, and the alert names its node
    interval: 1m
    input_series:
      - {series: 'up{job="cloud_provider_exporter", instance="a:1"}', values: 1x9 0x200}
      - {series: 'cloud_provider_info{job="cloud_provider_exporter", instance="a:1", node="n1", zone="z1"}', values: 1x9 stale}
      - {series: 'cloud_provider_instance_info{job="cloud_provider_exporter", instance="a:1", node="n1"}', values: 1x9 stale}
      - {series: 'up{job="node", instance="a:2"}', values: 1x210}
      - {series: 'up{job="node", instance="b:2"}', values: 1x210}
      - {series: 'node_uname_info{job="node", instance="b:2", nodename="n2"}', values: 1x210}
    promql_expr_test:
      - expr: group by (instance, cloud_zone) (target:cloud_provider_info:join{job="node"})
        eval_time: 200m
        exp_samples:
          - {value: 1, labels: '{instance="a:2", cloud_zone="z1"}'}
          - {value: 1, labels: '{instance="b:2", cloud_zone="unknown"}'}
    alert_rule_test:
      - alertname: CloudProviderExporterDown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: cloud_provider_exporter, severity: warning}
            exp_annotations:
              summary: "The exporter cannot be scraped on 1 of the nodes."
              description: "Targets that do not answer (at most 10): a:1 (n1). Joins use their last labels for a day."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexporterdown
      - alertname: CloudProviderNodeUnknown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {job: node, severity: info}
            exp_annotations:
              summary: "1 of node_exporter's targets match no machine."
              description: "Joins put these in the zone unknown (at most 10): b:2."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernodeunknown

  - name: two machines with one name, a reboot, a spot interruption, and a node that cannot poll
    interval: 1m
    input_series:
      - {series: 'cloud_provider_info{job="j", instance="a:1", node="web-1", provider="aws", cloud="aws", zone="z1"}', values: 1x30}
      - {series: 'cloud_provider_instance_info{job="j", instance="a:1", node="web-1", instance_id="i-1"}', values: 1x30}
      - {series: 'cloud_provider_info{job="k", instance="b:1", node="web-1", provider="gcp", cloud="gcp"}', values: 1x30}
      - {series: 'cloud_provider_instance_info{job="k", instance="b:1", node="web-1", instance_id="2"}', values: 1x30}
      - {series: 'cloud_provider_notice_pending{job="j", instance="a:1", kind="reboot"}', values: 1x30}
      - {series: 'cloud_provider_notice_pending{job="j", instance="a:1", kind="termination"}', values: 0x30}
      - {series: 'cloud_provider_notice_pending{job="j", instance="a:1", kind="preemption"}', values: 0x18 1x11}
      - {series: 'cloud_provider_notice_deadline_timestamp_seconds{job="j", instance="a:1", kind="reboot"}', values: 86400x30}
      - {series: 'cloud_provider_notice_poll_success{job="k", instance="b:1"}', values: 0x30}
    promql_expr_test:
      - expr: count by (instance_id, cloud_zone) (max_over_time(node:cloud_provider_notice_pending:seen{kind="preemption"}[1d]))
        eval_time: 2h
        exp_samples: [{value: 1, labels: '{instance_id="i-1", cloud_zone="z1"}'}]
    alert_rule_test:
      - alertname: CloudProviderDuplicateNodeName
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: web-1, severity: warning}
            exp_annotations:
              summary: "2 machines are named web-1."
              description: "Joins by name cannot tell them apart. Their exporters: a:1 (aws) b:1 (gcp)."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderduplicatenodename
      - alertname: CloudProviderRebootOrTerminationScheduled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: j, node: web-1, instance_id: i-1, kind: reboot, severity: warning}
            exp_annotations:
              summary: "The cloud has scheduled a reboot of web-1."
              description: "The reboot of web-1 is due at 1970-01-02 00:00:00 +0000 UTC. The exporter does not drain it."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderrebootorterminationscheduled
      - alertname: CloudProviderNoticesUnavailable
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: k, severity: warning}
            exp_annotations:
              summary: "The cloud's notices cannot be read on 1 of the nodes."
              description: "Nodes (at most 10): web-1. An interruption or a reboot would come unannounced. A node's /explain says why."
              runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernoticesunavailable
