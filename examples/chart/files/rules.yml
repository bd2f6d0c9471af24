# Built from mixin.libsonnet by make generate. The comments are in records.libsonnet and alerts.libsonnet.
groups:
  - name: "cloud_provider_exporter.records"
    rules:
      - expr: |
          group by (cluster, instance, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
            instance:cloud_provider_info:join and on (cluster, instance, node) (
              last_over_time(cloud_provider_instance_info[1h])
              unless on (cluster, instance) (cloud_provider_instance_info{instance!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success)
              unless on (cluster, job, instance, pod) (last_over_time(cloud_provider_nodes_sync_success[1h]) and on (cluster, instance) cloud_provider_nodes_sync_success)
            )
            unless on (cluster, instance) count by (cluster, instance) (instance:cloud_provider_info:join) > 1
          )
          or on (cluster, instance)
          group by (cluster, instance, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
            ((cloud_provider_instance_info{instance!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success) or on (cluster, instance) cloud_provider_instance_info{instance!=""} or on (cluster, instance) cloud_provider_node_info)
            or (instance:cloud_provider_info:join and on (cluster, instance) last_over_time(cloud_provider_node_info[1h]))
          )
          unless on (cluster, instance)
          count by (cluster, instance) (
            group by (cluster, instance, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
              ((cloud_provider_instance_info{instance!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success) or on (cluster, instance) cloud_provider_instance_info{instance!=""} or on (cluster, instance) cloud_provider_node_info)
              or instance:cloud_provider_info:join
            )
          ) > 1
        record: "instance:cloud_provider_info:join"
      - expr: |
          group by (cluster, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
            node:cloud_provider_info:join and on (cluster, node) (
              last_over_time(cloud_provider_instance_info[1h])
              unless on (cluster, node) (cloud_provider_instance_info{node!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success)
              unless on (cluster, job, instance, pod) (last_over_time(cloud_provider_nodes_sync_success[1h]) and on (cluster, instance) cloud_provider_nodes_sync_success)
            )
            unless on (cluster, node) count by (cluster, node) (node:cloud_provider_info:join) > 1
          )
          or on (cluster, node)
          group by (cluster, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
            ((cloud_provider_instance_info{node!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success) or on (cluster, node) cloud_provider_instance_info{node!=""} or on (cluster, node) cloud_provider_node_info)
            or (node:cloud_provider_info:join and on (cluster, node) last_over_time(cloud_provider_node_info[1h]))
          )
          unless on (cluster, node)
          count by (cluster, node) (
            group by (cluster, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, capacity_type, node_pool, fault_domain) (
              ((cloud_provider_instance_info{node!=""} unless on (cluster, job, instance, pod) cloud_provider_nodes_sync_success) or on (cluster, node) cloud_provider_instance_info{node!=""} or on (cluster, node) cloud_provider_node_info)
              or node:cloud_provider_info:join
            )
          ) > 1
        record: "node:cloud_provider_info:join"
      - expr: |
          (
              label_replace(group by (cluster, job, instance) ((
                avg_over_time(up{job=~".*cloud.provider.exporter.*"}[10m]) < 0.6 and up{job=~".*cloud.provider.exporter.*"}
                unless min_over_time(up{job=~".*cloud.provider.exporter.*"}[3m]) == 1
                unless on (cluster, job, instance) (max_over_time(up{job=~".*cloud.provider.exporter.*"}[5m]) == 1 unless up{job=~".*cloud.provider.exporter.*"})
              )), "problem", "ExporterDown", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) ((
                (
                  last_over_time(cloud_provider_instance_info[30m])
                  or (last_over_time(cloud_provider_node_info[30m]) unless on (cluster, job, pod) up{job=~".*cloud.provider.exporter.*"})
                  or last_over_time(instance:cloud_provider:problem{problem="ExporterMissing"}[1h])
                )
                and on (cluster, instance) last_over_time(node_uname_info{job!=""}[5m])
                unless on (cluster, instance) (
                  up{job=~".*cloud.provider.exporter.*"} or last_over_time(cloud_provider_instance_info[5m]) or last_over_time(cloud_provider_node_info[5m])
                  or instance:cloud_provider:problem{problem="ExporterMissing"} offset 24h
                )
              )), "problem", "ExporterMissing", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_exporter_config_last_reload_successful[5m]) == 0), "problem", "ReloadFailed", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (max_over_time(cloud_provider_connectivity_success[5m]) == 0), "problem", "ConnectivityLost", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_detection_success[5m]) == 0), "problem", "DetectionFailing", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_detection_last_success_timestamp_seconds[5m]) > 0 < time() - 3600), "problem", "ResultStale", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_notice_poll_success[5m]) == 0), "problem", "NoticesUnavailable", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (count by (cluster, job, instance) (group by (cluster, job, instance, proxy) (last_over_time(cloud_provider_host_proxy_info[5m]))) > 1), "problem", "HostProxyMismatch", "", "")
          )
          * on (cluster, instance) group_left (node, provider, cloud, account_id, cloud_cluster, cloud_region, cloud_zone, capacity_type)
          topk by (cluster, instance) (1, instance:cloud_provider_info:join or on (cluster, instance) instance:cloud_provider:problem)
          or on (cluster, job, instance) (
              label_replace(group by (cluster, job, instance) ((
                avg_over_time(up{job=~".*cloud.provider.exporter.*"}[10m]) < 0.6 and up{job=~".*cloud.provider.exporter.*"}
                unless min_over_time(up{job=~".*cloud.provider.exporter.*"}[3m]) == 1
                unless on (cluster, job, instance) (max_over_time(up{job=~".*cloud.provider.exporter.*"}[5m]) == 1 unless up{job=~".*cloud.provider.exporter.*"})
              )), "problem", "ExporterDown", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) ((
                (
                  last_over_time(cloud_provider_instance_info[30m])
                  or (last_over_time(cloud_provider_node_info[30m]) unless on (cluster, job, pod) up{job=~".*cloud.provider.exporter.*"})
                  or last_over_time(instance:cloud_provider:problem{problem="ExporterMissing"}[1h])
                )
                and on (cluster, instance) last_over_time(node_uname_info{job!=""}[5m])
                unless on (cluster, instance) (
                  up{job=~".*cloud.provider.exporter.*"} or last_over_time(cloud_provider_instance_info[5m]) or last_over_time(cloud_provider_node_info[5m])
                  or instance:cloud_provider:problem{problem="ExporterMissing"} offset 24h
                )
              )), "problem", "ExporterMissing", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_exporter_config_last_reload_successful[5m]) == 0), "problem", "ReloadFailed", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (max_over_time(cloud_provider_connectivity_success[5m]) == 0), "problem", "ConnectivityLost", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_detection_success[5m]) == 0), "problem", "DetectionFailing", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_detection_last_success_timestamp_seconds[5m]) > 0 < time() - 3600), "problem", "ResultStale", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (last_over_time(cloud_provider_notice_poll_success[5m]) == 0), "problem", "NoticesUnavailable", "", "")
              or on (cluster, job, instance)
              label_replace(group by (cluster, job, instance) (count by (cluster, job, instance) (group by (cluster, job, instance, proxy) (last_over_time(cloud_provider_host_proxy_info[5m]))) > 1), "problem", "HostProxyMismatch", "", "")
          )
        record: "instance:cloud_provider:problem"
      - expr: |
          max by (cluster, job, instance, kind) (
            (last_over_time(cloud_provider_notice_deadline_timestamp_seconds[5m]) or 0 * last_over_time(cloud_provider_notice_pending[5m]))
            and (last_over_time(cloud_provider_notice_pending[5m]) == 1 or max_over_time(cloud_provider_notice_pending[2m]) == 1)
          )
          * on (cluster, job, instance) group_left (node, provider, cloud, account_id, cloud_cluster, cloud_region, cloud_zone, instance_id, instance_type, capacity_type)
          topk by (cluster, job, instance) (1,
            last_over_time(cloud_provider_instance_info[5m]) and on (cluster, job, instance, pod) last_over_time(cloud_provider_notice_pending[5m])
          )
        record: "node:cloud_provider_notice_pending:seen"
  - name: "cloud_provider_exporter.machines"
    rules:
      - alert: "CloudProviderExporterDown"
        annotations:
          description: "More than 40% of its scrapes fail. Joins keep the last labels for an hour."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexporterdown"
          summary: "The exporter cannot be scraped on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="ExporterDown"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterDown"})[15m:1m]) >= 15)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterDown"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterDown"})[10m:1m]) >= 10) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderExporterDown"
        annotations:
          description: "More than 40% of its scrapes fail. Joins keep the last labels for an hour. This query lists the machines: instance:cloud_provider:problem{problem=\"ExporterDown\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexporterdown"
          summary: "The exporter cannot be scraped on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterDown"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterDown"})[10m:1m]) >= 10) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ExporterDown", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ExporterDown", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterDown"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterDown"})[10m:1m]) >= 10) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="ExporterDown"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterDown"})[15m:1m]) >= 15)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderExporterMissing"
        annotations:
          description: "node_exporter still runs there. Joins keep the last labels for an hour."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexportermissing"
          summary: "The exporter has gone from {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="ExporterMissing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterMissing"})[15m:1m]) >= 15)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterMissing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterMissing"})[10m:1m]) >= 10) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderExporterMissing"
        annotations:
          description: "node_exporter still runs there. Joins keep the last labels for an hour. This query lists the machines: instance:cloud_provider:problem{problem=\"ExporterMissing\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexportermissing"
          summary: "The exporter has gone from {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterMissing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterMissing"})[10m:1m]) >= 10) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ExporterMissing", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ExporterMissing", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="ExporterMissing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterMissing"})[10m:1m]) >= 10) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="ExporterMissing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ExporterMissing"})[15m:1m]) >= 15)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderReloadFailed"
        annotations:
          description: "The last good settings stay in force. /explain names the file and the line."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderreloadfailed"
          summary: "A config, proxy or CA file is bad on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="ReloadFailed"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ReloadFailed"})[5m:1m]) >= 5)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="ReloadFailed"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ReloadFailed"})[3m:1m]) >= 3) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderReloadFailed"
        annotations:
          description: "The last good settings stay in force. /explain names the file and the line. This query lists the machines: instance:cloud_provider:problem{problem=\"ReloadFailed\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderreloadfailed"
          summary: "A config, proxy or CA file is bad on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="ReloadFailed"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ReloadFailed"})[3m:1m]) >= 3) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ReloadFailed", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ReloadFailed", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="ReloadFailed"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ReloadFailed"})[3m:1m]) >= 3) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="ReloadFailed"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ReloadFailed"})[5m:1m]) >= 5)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderConnectivityLost"
        annotations:
          description: "/explain names the URL, and says whether the proxy, DNS, TLS or the answer is at fault."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderconnectivitylost"
          summary: "A connectivity check fails on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="ConnectivityLost"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ConnectivityLost"})[10m:1m]) >= 10)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="ConnectivityLost"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ConnectivityLost"})[5m:1m]) >= 5) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderConnectivityLost"
        annotations:
          description: "/explain names the URL, and says whether the proxy, DNS, TLS or the answer is at fault. This query lists the machines: instance:cloud_provider:problem{problem=\"ConnectivityLost\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderconnectivitylost"
          summary: "A connectivity check fails on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="ConnectivityLost"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ConnectivityLost"})[5m:1m]) >= 5) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ConnectivityLost", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ConnectivityLost", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="ConnectivityLost"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ConnectivityLost"})[5m:1m]) >= 5) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="ConnectivityLost"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ConnectivityLost"})[10m:1m]) >= 10)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderDetectionFailing"
        annotations:
          description: "A label is stale or missing. /explain has the cause and the remedy."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderdetectionfailing"
          summary: "Detection is failing on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="DetectionFailing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="DetectionFailing"})[15m:1m]) >= 15)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="DetectionFailing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="DetectionFailing"})[10m:1m]) >= 10) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderDetectionFailing"
        annotations:
          description: "A label is stale or missing. /explain has the cause and the remedy. This query lists the machines: instance:cloud_provider:problem{problem=\"DetectionFailing\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderdetectionfailing"
          summary: "Detection is failing on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="DetectionFailing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="DetectionFailing"})[10m:1m]) >= 10) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="DetectionFailing", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="DetectionFailing", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="DetectionFailing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="DetectionFailing"})[10m:1m]) >= 10) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="DetectionFailing"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="DetectionFailing"})[15m:1m]) >= 15)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderResultStale"
        annotations:
          description: "In textfile mode, the timer has stopped. Otherwise the clock is behind, or --cache.ttl is too long."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderresultstale"
          summary: "The labels have not been confirmed for an hour on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="ResultStale"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ResultStale"})[10m:1m]) >= 10)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="ResultStale"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ResultStale"})[5m:1m]) >= 5) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderResultStale"
        annotations:
          description: "In textfile mode, the timer has stopped. Otherwise the clock is behind, or --cache.ttl is too long. This query lists the machines: instance:cloud_provider:problem{problem=\"ResultStale\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderresultstale"
          summary: "The labels have not been confirmed for an hour on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="ResultStale"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ResultStale"})[5m:1m]) >= 5) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ResultStale", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="ResultStale", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="ResultStale"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ResultStale"})[5m:1m]) >= 5) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="ResultStale"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="ResultStale"})[10m:1m]) >= 10)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderNoticesUnavailable"
        annotations:
          description: "An interruption or a reboot would come unannounced. /explain says why."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernoticesunavailable"
          summary: "The cloud's notices cannot be read on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="NoticesUnavailable"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="NoticesUnavailable"})[15m:1m]) >= 15)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="NoticesUnavailable"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="NoticesUnavailable"})[10m:1m]) >= 10) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderNoticesUnavailable"
        annotations:
          description: "An interruption or a reboot would come unannounced. /explain says why. This query lists the machines: instance:cloud_provider:problem{problem=\"NoticesUnavailable\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernoticesunavailable"
          summary: "The cloud's notices cannot be read on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="NoticesUnavailable"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="NoticesUnavailable"})[10m:1m]) >= 10) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="NoticesUnavailable", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="NoticesUnavailable", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="NoticesUnavailable"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="NoticesUnavailable"})[10m:1m]) >= 10) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="NoticesUnavailable"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="NoticesUnavailable"})[15m:1m]) >= 15)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderHostProxyMismatch"
        annotations:
          description: "Image pulls may fail. host-proxy show lists them."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderhostproxymismatch"
          summary: "The host's services use different proxies on {{ or $labels.node $labels.instance }}."
        expr: |
          group without (problem, capacity_type) (instance:cloud_provider:problem{problem="HostProxyMismatch"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="HostProxyMismatch"})[15m:1m]) >= 15)
          unless on (cluster, job)
          count by (cluster, job) (instance:cloud_provider:problem{problem="HostProxyMismatch"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="HostProxyMismatch"})[10m:1m]) >= 10) > 10
        labels:
          severity: "warning"
      - alert: "CloudProviderHostProxyMismatch"
        annotations:
          description: "Image pulls may fail. host-proxy show lists them. This query lists the machines: instance:cloud_provider:problem{problem=\"HostProxyMismatch\"}"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderhostproxymismatch"
          summary: "The host's services use different proxies on {{ $value }} machines."
        expr: |
          (
            (count by (cluster, job) (instance:cloud_provider:problem{problem="HostProxyMismatch"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="HostProxyMismatch"})[10m:1m]) >= 10) > 10)
            * on (cluster, job) group_left (provider, cloud, account_id, cloud_cluster, cloud_region) (
              group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="HostProxyMismatch", provider!=""})
              and on (cluster, job)
              count by (cluster, job) (group by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (instance:cloud_provider:problem{problem="HostProxyMismatch", provider!=""})) == 1
            )
            or on (cluster, job)
            count by (cluster, job) (instance:cloud_provider:problem{problem="HostProxyMismatch"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="HostProxyMismatch"})[10m:1m]) >= 10) > 10
          )
          and on (cluster, job) (instance:cloud_provider:problem{problem="HostProxyMismatch"} and on (cluster, job, instance) count_over_time(group by (cluster, job, instance) (instance:cloud_provider:problem{problem="HostProxyMismatch"})[15m:1m]) >= 15)
        labels:
          scope: "fleet"
          severity: "warning"
      - alert: "CloudProviderRebootOrTerminationScheduled"
        annotations:
          description: "{{ if $labels.instance }}It{{ else }}The first{{ end }} is due {{ if $value }}at {{ $value | humanizeTimestamp }}{{ else }}at a time that the cloud has not given{{ end }}. The exporter drains nothing."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderrebootorterminationscheduled"
          summary: "The cloud has scheduled a {{ $labels.kind }} of {{ or $labels.node $labels.instance \"more than 10 machines\" }}."
        expr: |
          min by (cluster, job, kind) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) <= time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          )
          and count by (cluster, job, kind) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) <= time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          ) > 10
          or on (cluster, job, kind)
          min without (instance_type, capacity_type) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) <= time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          )
        labels:
          severity: "warning"
      - alert: "CloudProviderRebootOrTerminationScheduled"
        annotations:
          description: "{{ if $labels.instance }}It{{ else }}The first{{ end }} is due {{ if $value }}at {{ $value | humanizeTimestamp }}{{ else }}at a time that the cloud has not given{{ end }}. The exporter drains nothing."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderrebootorterminationscheduled"
          summary: "The cloud has scheduled a {{ $labels.kind }} of {{ or $labels.node $labels.instance \"more than 10 machines\" }}."
        expr: |
          min by (cluster, job, kind) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) > time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          )
          and count by (cluster, job, kind) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) > time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          ) > 10
          or on (cluster, job, kind)
          min without (instance_type, capacity_type) (
            (node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} > 0 or node:cloud_provider_notice_pending:seen{kind=~"reboot|termination"} and node:cloud_provider_notice_pending:seen offset 2m) > time() + 86400
            unless on (cluster, job, instance) node:cloud_provider_notice_pending:seen{kind="preemption"}
          )
        labels:
          severity: "info"
  - name: "cloud_provider_exporter.clusters"
    rules:
      - alert: "CloudProviderClusterUnnamed"
        annotations:
          description: "No source told them the name of this {{ $labels.provider }} cluster. Set the chart's clusterName, or --cluster-name."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusterunnamed"
          summary: "The cluster has no name on {{ $value }} of its nodes."
        expr: |
          count by (cluster, job, provider, cloud, account_id, cloud_cluster, cloud_region) (
            group by (cluster, job, instance, node, provider, cloud, account_id, cloud_cluster, cloud_region) ((last_over_time(cloud_provider_instance_info{cloud_cluster="", provider=~"eks|gke|aks|oke|ack|tke|iks|doks|lke|kapsule|vke|cce|mks|civo-k8s|sks|yandex-k8s|ionos-k8s|nebius-k8s|baidu-cce|volcengine-vke|uk8s|samsung-ske"}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{cloud_cluster="", provider=~"eks|gke|aks|oke|ack|tke|iks|doks|lke|kapsule|vke|cce|mks|civo-k8s|sks|yandex-k8s|ionos-k8s|nebius-k8s|baidu-cce|volcengine-vke|uk8s|samsung-ske"}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m]))))
            and on (cluster, job, instance) (
              last_over_time(cloud_provider_instance_info{cloud_cluster=""}[5m] offset 25m)
              or last_over_time(cloud_provider_node_info{cloud_cluster=""}[5m] offset 25m)
            )
            unless on (cluster, job, instance) instance:cloud_provider:problem
          )
        for: "5m"
        labels:
          severity: "warning"
      - alert: "CloudProviderClusterNameConflict"
        annotations:
          description: "This query shows them: count by (cloud_cluster) (cloud_provider_instance_info)"
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusternameconflict"
          summary: "The nodes give the cluster {{ $value }} names."
        expr: |
          count by (cluster, job) (
            group by (cluster, job, cloud_cluster) (last_over_time(cloud_provider_instance_info{cloud_cluster!="", pod!=""}[5m]))
          ) > 1
        for: "30m"
        labels:
          severity: "warning"
      - alert: "CloudProviderDuplicateNodeName"
        annotations:
          description: "Joins by node cannot tell them apart."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderduplicatenodename"
          summary: "{{ if $labels.node }}{{ $value }} machines are named {{ $labels.node }}{{ else }}{{ $value }} names are each shared by several machines{{ end }}."
        expr: |
          count by (cluster) (count by (cluster, node) (
            group by (cluster, node, instance_id) ((last_over_time(cloud_provider_instance_info{node!="", instance_id!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{node!="", instance_id!=""}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m]))))
            or group by (cluster, node, instance, cloud_zone) ((last_over_time(cloud_provider_instance_info{node!="", instance_id=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{node!="", instance_id=""}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m]))))
          ) > 1) > 10
          or on (cluster)
          count by (cluster, node) (
            group by (cluster, node, instance_id) ((last_over_time(cloud_provider_instance_info{node!="", instance_id!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{node!="", instance_id!=""}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m]))))
            or group by (cluster, node, instance, cloud_zone) ((last_over_time(cloud_provider_instance_info{node!="", instance_id=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{node!="", instance_id=""}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m]))))
          ) > 1
        for: "15m"
        labels:
          severity: "warning"
      - alert: "CloudProviderNodesOutOfSync"
        annotations:
          description: "New and changed Nodes do not get their labels. /explain has the cause and the remedy."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernodesoutofsync"
          summary: "The cluster pod cannot list or watch the Nodes."
        expr: |
          max by (cluster, job, instance) (last_over_time(cloud_provider_nodes_sync_success[5m])) == 0
        for: "15m"
        labels:
          severity: "warning"
      - alert: "CloudProviderNodeUnknown"
        annotations:
          description: "The exporter does not run on them, or its targets do not have node_exporter's instance label."
          runbook_url: "https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernodeunknown"
          summary: "{{ $value }} of node_exporter's targets get no cloud labels."
        expr: |
          count by (cluster, job) (
            last_over_time(node_uname_info{job!=""}[5m]) and last_over_time(node_uname_info{job!=""}[5m] offset 15m)
            unless on (cluster, instance) (instance:cloud_provider_info:join or instance:cloud_provider:problem)
            unless on (cluster, instance) (((last_over_time(cloud_provider_instance_info{job!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])) or (last_over_time(cloud_provider_node_info{job!=""}[5m]) unless on (cluster, node) (last_over_time(cloud_provider_instance_info{node!=""}[5m]) unless on (cluster, job, instance, pod) last_over_time(cloud_provider_nodes_sync_success[5m])))) unless on (cluster, node) node:cloud_provider_info:join)
          )
        for: "15m"
        labels:
          severity: "info"
