# Joins onto other exporters' series. They need node:cloud_provider_info:latest from rules.yml.
groups:
  - name: cloud_provider_exporter.recipes
    rules:
      # Cores in use, by zone. node_exporter's targets need the label node.
      - record: cloud_zone:node_cpu_busy:rate5m
        expr: |
          sum by (cluster, cloud_zone) (
            sum by (cluster, node) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal"}[5m]))
            * on (cluster, node) group_left (cloud_zone) node:cloud_provider_info:latest
          )

      # Pods by instance type. A pod counts once, however many kube-state-metrics report it.
      - record: instance_type:kube_pod_info:count
        expr: |
          count by (cluster, instance_type) (
            group by (cluster, node, namespace, pod) (kube_pod_info)
            * on (cluster, node) group_left (instance_type) node:cloud_provider_info:latest
          )

      # The share of allocatable cores that is known to be on spot machines.
      - record: cluster:spot_cores:ratio
        expr: |
          sum by (cluster) (
            max by (cluster, node) (kube_node_status_allocatable{resource="cpu"})
            * on (cluster, node) (node:cloud_provider_info:latest{capacity_type="spot"} or 0 * node:cloud_provider_info:latest)
          )
          /
          sum by (cluster) (max by (cluster, node) (kube_node_status_allocatable{resource="cpu"}))
