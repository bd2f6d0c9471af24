# Recording rules and alerts. They work with and without --metrics.prefix-labels.
#
# A cluster is a job, or within a job the targets that share the target label
# cluster. The name that the exporter found is recorded as cloud_cluster.
groups:
  - name: cloud_provider_exporter.records
    rules:
      # When each info series was scraped. Three steps give cluster, region and zone one
      # spelling: the label with the prefix, else the one that Prometheus renamed, else the short one.
      - record: instance:cloud_provider_info:timestamp_with_cluster
        expr: |
          timestamp(cloud_provider_info{node!="", cloud_cluster!=""})
          or label_replace(timestamp(cloud_provider_info{node!="", cloud_cluster="", exported_cluster!=""}), "cloud_cluster", "$1", "exported_cluster", "(.*)")
          or label_replace(timestamp(cloud_provider_info{node!="", cloud_cluster="", exported_cluster=""}), "cloud_cluster", "$1", "cluster", "(.*)")
      - record: instance:cloud_provider_info:timestamp_with_region
        expr: |
          instance:cloud_provider_info:timestamp_with_cluster{cloud_region!=""}
          or label_replace(instance:cloud_provider_info:timestamp_with_cluster{cloud_region="", exported_region!=""}, "cloud_region", "$1", "exported_region", "(.*)")
          or label_replace(instance:cloud_provider_info:timestamp_with_cluster{cloud_region="", exported_region=""}, "cloud_region", "$1", "region", "(.*)")
      - record: instance:cloud_provider_info:timestamp
        expr: |
          instance:cloud_provider_info:timestamp_with_region{cloud_zone!=""}
          or label_replace(instance:cloud_provider_info:timestamp_with_region{cloud_zone="", exported_zone!=""}, "cloud_zone", "$1", "exported_zone", "(.*)")
          or label_replace(instance:cloud_provider_info:timestamp_with_region{cloud_zone="", exported_zone=""}, "cloud_zone", "$1", "zone", "(.*)")

      # The newest series of each node name. It is kept for existing queries: joins should use
      # the two records that end in :join.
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

      # After a restart Prometheus writes no stale markers, so a series that has been replaced lasts
      # five more minutes. That is why each rule below picks the newest with topk before it joins.

      # Each exporter's labels. The value is the time of its last scrape. It keeps cluster only where
      # up has it too, which shows that it is a target label. An exporter that is down is remembered for a day.
      - record: instance:cloud_provider_info:last_seen
        expr: |
          topk by (cluster, job, instance) (1,
            max by (cluster, job, instance, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, instance_id, capacity_type, node_pool) (
              topk by (cluster, job, instance) (1,
                (instance:cloud_provider_info:timestamp and on (cluster, job, instance) up)
                or
                label_replace(instance:cloud_provider_info:timestamp unless on (cluster, job, instance) up, "cluster", "", "", "")
              )
              * on (cluster, job, instance) group_left (instance_id, zone_id, capacity_type, node_pool)
              (topk by (cluster, job, instance) (1, timestamp(cloud_provider_instance_info)) > bool 0)
            )
            or
            (max_over_time(instance:cloud_provider_info:last_seen[15m]) > time() - 86400 and on (cluster, job, instance) up)
          )

      # The inventory: the newest exporter of each machine. The label machine tells apart two that
      # have one name, by their IDs or else by where they are. address is instance without its port.
      - record: machine:cloud_provider_info:last_seen
        expr: |
          label_replace(
            topk by (cluster, node, machine) (1,
              topk by (cluster, job, instance) (1,
                label_join(instance:cloud_provider_info:last_seen{instance_id!=""}, "machine", "/", "cloud", "instance_id")
                or
                label_join(
                  instance:cloud_provider_info:last_seen{instance_id=""} unless on (cluster, node, cloud) instance:cloud_provider_info:last_seen{instance_id!=""},
                  "machine", "/", "cloud", "cloud_region", "cloud_zone"
                )
              )
            ),
            "address", "$1", "instance", "(.+?)(:[0-9]+)?"
          )

      # How many machines have each name.
      - record: node:cloud_provider_machines:count
        expr: count by (cluster, node) (topk by (cluster, node, machine) (1, topk by (cluster, job, instance) (1, machine:cloud_provider_info:last_seen)))

      # For joins on the label node. A node is remembered for two hours after its exporter has gone.
      # A name that several machines share is left out.
      - record: node:cloud_provider_info:join
        expr: |
          group by (cluster, node, machine, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, instance_id, capacity_type, node_pool) (
            topk by (cluster, node) (1, max_over_time(machine:cloud_provider_info:last_seen[2h]))
          )
          unless on (cluster, node) node:cloud_provider_machines:count > 1

      # Each scrape target of the last ten minutes, with its address.
      - record: target:up:address
        expr: |
          label_replace(
            group by (cluster, job, instance, node) (up or on (cluster, job, instance) max_over_time(up[10m])),
            "address", "$1", "instance", "(.+?)(:[0-9]+)?"
          )

      # The machine behind each target, by the first of these that holds: the target serves
      # cloud_provider_info itself; it has the label node; it shares its address with one machine;
      # node_exporter reports a host name.
      - record: target:cloud_provider_machine:match
        expr: |
          group by (cluster, job, instance, node, machine) (
            topk by (cluster, job, instance) (1, machine:cloud_provider_info:last_seen) and on (cluster, job, instance) target:up:address
            or on (cluster, job, instance)
            target:up:address
              * on (cluster, node) group_left (machine) topk by (cluster, node) (1, timestamp(node:cloud_provider_info:join))
            or on (cluster, job, instance)
            group by (cluster, job, instance, address) (target:up:address{node=""} or target:up:address and on (cluster, node) node:cloud_provider_machines:count > 1)
              * on (cluster, address) group_left (node, machine) (
                topk by (cluster, address) (1, machine:cloud_provider_info:last_seen)
                and on (cluster, address)
                count by (cluster, address) (group by (cluster, address, node, machine) (topk by (cluster, job, instance) (1, machine:cloud_provider_info:last_seen))) == 1
              )
            or on (cluster, job, instance)
            group by (cluster, job, instance, node) (label_replace(max_over_time(node_uname_info{node=""}[10m]), "node", "$1", "nodename", "(.+)"))
              * on (cluster, node) group_left (machine) topk by (cluster, node) (1, timestamp(node:cloud_provider_info:join))
          )

      # For joins on job and instance, as with node_exporter. A target that matches no machine
      # is kept, with the provider and zone unknown, so that totals stay right. Only the matches of this evaluation count.
      - record: target:cloud_provider_info:join
        expr: |
          group by (cluster, job, instance, node, provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, instance_id, capacity_type, node_pool) (
            topk by (cluster, job, instance) (1, timestamp(target:cloud_provider_machine:match) > time() - 1)
              * on (cluster, node, machine) group_left (provider, cloud, cloud_cluster, cloud_region, cloud_zone, zone_id, instance_type, account_id, instance_id, capacity_type, node_pool)
              topk by (cluster, node, machine) (1, max_over_time(machine:cloud_provider_info:last_seen[2h]))
            or on (cluster, job, instance)
            label_replace(label_replace(target:up:address, "provider", "unknown", "", ""), "cloud_zone", "unknown", "", "")
          )

      # Each notice that was pending in the last two minutes, so that one scrape of it is enough.
      - record: node:cloud_provider_notice_pending:seen
        expr: |
          group by (cluster, node, instance_id, kind, cloud, cloud_zone, instance_type) (
            (max_over_time(cloud_provider_notice_pending[2m]) == 1)
            * on (cluster, job, instance) group_left (node, instance_id, cloud, cloud_zone, instance_type)
            topk by (cluster, job, instance) (1, max_over_time(instance:cloud_provider_info:last_seen[5m]))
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
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) cloud_provider_detection_success%s == 0))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            Failures of their sources:
            {{- range printf "sum by (method, reason) (cloud_provider_metadata_failures_total%s and on (cluster, job, instance) cloud_provider_detection_success == 0) > 0" $in | query | sortByLabel "reason" }} {{ .Labels.method }} ({{ .Labels.reason }}){{ end }}.
            A node's /explain has the remedy.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderdetectionfailing

      # A node that has never succeeded has no result to be stale.
      - alert: CloudProviderResultStale
        expr: count by (job, cluster) (time() - (cloud_provider_detection_last_success_timestamp_seconds > 0) > 3600)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The labels of {{ $value }} of the nodes have not been confirmed for an hour."
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) time() - (cloud_provider_detection_last_success_timestamp_seconds%s > 0) > 3600))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            Failures of their sources:
            {{- range printf "sum by (method, reason) (cloud_provider_metadata_failures_total%s and on (cluster, job, instance) cloud_provider_detection_success == 0) > 0" $in | query | sortByLabel "reason" }} {{ .Labels.method }} ({{ .Labels.reason }}){{ end }}.
            The labels are those of the last detection that succeeded.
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
          description: >-
            {{ $in := printf "{job=%q, cluster=%q, provider=%q}" $labels.job $labels.cluster $labels.provider -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) (node:cloud_provider_info:latest%s unless on (cluster, job, instance) cloud_provider_source_info{field='cluster'})))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            No source told them the name of this {{ $labels.provider }} cluster. Set the chart's clusterName, or --cluster-name.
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
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Each name, with one node that gives it:
            {{- range printf "topk by (cloud_cluster) (1, node:cloud_provider_info:latest%s and on (cluster, job, instance) cloud_provider_source_info{field='cluster'})" $in | query | sortByLabel "cloud_cluster" }} {{ .Labels.cloud_cluster }} ({{ .Labels.node }}){{ end }}.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderclusternameconflict

      - alert: CloudProviderExporterDown
        expr: count by (job, cluster) (up{job=~".*cloud.provider.exporter.*"} == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The exporter cannot be scraped on {{ $value }} of the nodes."
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Targets that do not answer (at most 10):
            {{- range printf "topk(10, topk by (instance) (1, instance:cloud_provider_info:last_seen%s) and on (instance) up%s == 0 or on (instance) up%s == 0)" $in $in $in | query | sortByLabel "instance" }} {{ .Labels.instance }}{{ with .Labels.node }} ({{ . }}){{ end }}{{ end }}.
            Joins use their last labels for a day.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderexporterdown

      - alert: CloudProviderReloadFailed
        expr: count by (job, cluster) (cloud_provider_exporter_config_last_reload_successful == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A config, proxy or CA file is bad on {{ $value }} of the nodes."
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) cloud_provider_exporter_config_last_reload_successful%s == 0))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            The last good settings stay in force. A node's /explain names the file and the line.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderreloadfailed

      - alert: CloudProviderConnectivityLost
        expr: count by (job, cluster, target) (cloud_provider_connectivity_success == 0)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} cannot be reached from {{ $value }} of the nodes."
          description: >-
            {{ $in := printf "{job=%q, cluster=%q, target=%q}" $labels.job $labels.cluster $labels.target -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) cloud_provider_connectivity_success%s == 0))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            A node's /explain says whether the proxy, DNS, TLS or the answer is at fault.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderconnectivitylost

      # Two addresses also count, since machines with no ID may have the same labels.
      - alert: CloudProviderDuplicateNodeName
        expr: |
          node:cloud_provider_machines:count > 1
          or
          count by (cluster, node) (
            group by (cluster, node, address) (
              label_replace(instance:cloud_provider_info:last_seen{instance_id=""} > time() - 300, "address", "$1", "instance", "(.+?)(:[0-9]+)?")
            )
          ) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} machines are named {{ $labels.node }}."
          description: >-
            Joins by name cannot tell them apart. Their exporters:
            {{- range printf "instance:cloud_provider_info:last_seen{cluster=%q, node=%q}" $labels.cluster $labels.node | query | sortByLabel "instance" }} {{ .Labels.instance }} ({{ .Labels.provider }}){{ end }}.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderduplicatenodename

      - alert: CloudProviderNodeUnknown
        expr: count by (job, cluster) (target:cloud_provider_info:join{provider="unknown"} and on (cluster, job, instance) node_uname_info)
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "{{ $value }} of node_exporter's targets match no machine."
          description: >-
            Joins put these in the zone unknown (at most 10):
            {{- range printf "topk(10, target:cloud_provider_info:join{provider='unknown', job=%q, cluster=%q} and on (cluster, job, instance) node_uname_info)" $labels.job $labels.cluster | query | sortByLabel "instance" }} {{ .Labels.instance }}{{ end }}.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernodeunknown

      - alert: CloudProviderRebootOrTerminationScheduled
        expr: |
          group by (job, cluster, node, instance_id, kind) (
            (cloud_provider_notice_pending{kind=~"reboot|termination"} == 1)
            * on (cluster, job, instance) group_left (node, instance_id) topk by (cluster, job, instance) (1, instance:cloud_provider_info:last_seen)
          )
        labels:
          severity: warning
        annotations:
          summary: "The cloud has scheduled a {{ $labels.kind }} of {{ $labels.node }}."
          description: >-
            The {{ $labels.kind }} of {{ $labels.node }} is due
            {{ with printf "min(cloud_provider_notice_deadline_timestamp_seconds{kind=%q} and on (cluster, job, instance) instance:cloud_provider_info:last_seen{cluster=%q, node=%q, instance_id=%q})" $labels.kind $labels.cluster $labels.node $labels.instance_id | query -}}
            at {{ . | first | value | humanizeTimestamp }}{{ else }}at a time that the cloud has not given{{ end }}. The exporter does not drain it.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudproviderrebootorterminationscheduled

      - alert: CloudProviderNoticesUnavailable
        expr: count by (job, cluster) (cloud_provider_notice_poll_success == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The cloud's notices cannot be read on {{ $value }} of the nodes."
          description: >-
            {{ $in := printf "{job=%q, cluster=%q}" $labels.job $labels.cluster -}}
            Nodes (at most 10):
            {{- range printf "topk(10, group by (node) (instance:cloud_provider_info:last_seen and on (cluster, job, instance) cloud_provider_notice_poll_success%s == 0))" $in | query | sortByLabel "node" }} {{ .Labels.node }}{{ end }}.
            An interruption or a reboot would come unannounced. A node's /explain says why.
          runbook_url: https://github.com/cloud-provider-exporter/cloud_provider_exporter/blob/main/docs/runbook.md#cloudprovidernoticesunavailable
