# Recording rules and alerts. They work with and without --metrics.prefix-labels.
#
# A cluster is a job, or within a job the targets that share the target label
# cluster. The name that the exporter found is recorded as cloud_cluster.
groups:
  - name: cloud_provider_exporter.records
    rules:
      # When each info series was scraped, with one spelling of three labels. Each
      # takes the first of its forms that has a value. No value holds a line break.
      - record: instance:cloud_provider_info:timestamp
        expr: |
          label_replace(label_join(label_replace(label_join(label_replace(label_join(
            timestamp(cloud_provider_info{node!=""}),
            "cloud_cluster", "\n", "cloud_cluster", "exported_cluster", "cluster"), "cloud_cluster", "$1", "cloud_cluster", "\n*([^\n]*)(?s:.*)"),
            "cloud_region", "\n", "cloud_region", "exported_region", "region"), "cloud_region", "$1", "cloud_region", "\n*([^\n]*)(?s:.*)"),
            "cloud_zone", "\n", "cloud_zone", "exported_zone", "zone"), "cloud_zone", "$1", "cloud_zone", "\n*([^\n]*)(?s:.*)")

      # One series a node, the newest. It keeps cluster only where up has it too,
      # which shows that it is a target label, and so on node_exporter's series as well.
      - record: node:cloud_provider_info:latest
        expr: |
          group by (job, instance, cluster, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, instance_type, account_id, capacity_type, node_pool) (
            topk by (cluster, node) (1,
              (instance:cloud_provider_info:timestamp and on (job, instance, cluster) up)
              or
              label_replace(instance:cloud_provider_info:timestamp unless on (job, instance, cluster) up, "cluster", "", "", "")
            )
            * on (cluster, node) group_left (capacity_type, node_pool)
            topk by (cluster, node) (1, timestamp(cloud_provider_instance_info))
          )

  - name: cloud_provider_exporter.alerts
    rules:
      - alert: CloudProviderDetectionFailing
        expr: count by (job, cluster) (cloud_provider_detection_success == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Detection is failing on {{ $value }} of the nodes."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderdetectionfailing

      # A node that has never succeeded has no result to be stale.
      - alert: CloudProviderResultStale
        expr: count by (job, cluster) (time() - (cloud_provider_detection_last_success_timestamp_seconds > 0) > 3600)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The labels of {{ $value }} of the nodes have not been confirmed for an hour."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderresultstale

      # It waits out the time that a large new cluster spends on EC2's rate limit.
      - alert: CloudProviderClusterUnnamed
        expr: |
          count by (job, cluster, provider) (
            node:cloud_provider_info:latest{provider=~"eks|gke|aks|oke|ack|tke|iks|doks|lke|kapsule|vke|cce|mks|civo-k8s|sks|yandex-k8s|ionos-k8s|nebius-k8s|baidu-cce|volcengine-vke|uk8s|samsung-ske"}
            unless on (job, instance, cluster) cloud_provider_source_info{field="cluster"}
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The cluster has no name on {{ $value }} of the nodes."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusterunnamed

      - alert: CloudProviderClusterNameConflict
        expr: |
          count by (job, cluster) (
            group by (job, cluster, cloud_cluster) (
              node:cloud_provider_info:latest and on (job, instance, cluster) cloud_provider_source_info{field="cluster"}
            )
          ) > 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The nodes give the cluster {{ $value }} names."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusternameconflict

      - alert: CloudProviderExporterDown
        expr: count by (job, cluster) (up{job=~".*cloud.provider.exporter.*"} == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The exporter cannot be scraped on {{ $value }} of the nodes."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexporterdown

      - alert: CloudProviderReloadFailed
        expr: count by (job, cluster) (cloud_provider_exporter_config_last_reload_successful == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A config, proxy or CA file is bad on {{ $value }} of the nodes."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderreloadfailed

      - alert: CloudProviderConnectivityLost
        expr: count by (job, cluster, target) (cloud_provider_connectivity_success == 0)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} cannot be reached from {{ $value }} of the nodes."
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderconnectivitylost
