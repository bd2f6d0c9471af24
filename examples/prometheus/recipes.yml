# Joins onto other exporters' series. They need the records of rules.yml.
groups:
  - name: cloud_provider_exporter.recipes
    rules:
      - record: instance:node_cpu_busy:rate5m
        expr: sum by (cluster, job, instance, node) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal"}[5m]))

      # Cores in use, by zone: by the label node where a series has it, else by its target.
      - record: cloud_zone:node_cpu_busy:rate5m
        expr: |
          sum by (cluster, cloud_zone) (
            instance:node_cpu_busy:rate5m * on (cluster, node) group_left (cloud_zone)
            (node:cloud_provider_info:join and topk by (cluster, node) (1, timestamp(node:cloud_provider_info:join)))
            or on (cluster, job, instance, node)
            instance:node_cpu_busy:rate5m * on (cluster, job, instance) group_left (cloud_zone)
            (target:cloud_provider_info:join and topk by (cluster, job, instance) (1, timestamp(target:cloud_provider_info:join)))
            or on (cluster, job, instance, node)
            label_replace(instance:node_cpu_busy:rate5m, "cloud_zone", "unknown", "", "")
          )

      # Pods by instance type. A pod counts once, however many kube-state-metrics report it.
      - record: instance_type:kube_pod_info:count
        expr: |
          count by (cluster, instance_type) (
            group by (cluster, node, namespace, pod) (kube_pod_info) * on (cluster, node) group_left (instance_type)
            (node:cloud_provider_info:join and topk by (cluster, node) (1, timestamp(node:cloud_provider_info:join)))
            or on (cluster, node, namespace, pod)
            label_replace(group by (cluster, node, namespace, pod) (kube_pod_info{node!=""}), "instance_type", "unknown", "", "")
          )

      # The share of allocatable cores that is known to be on spot machines.
      - record: cluster:spot_cores:ratio
        expr: |
          sum by (cluster) (
            max by (cluster, node) (kube_node_status_allocatable{resource="cpu"})
            and on (cluster, node)
            (node:cloud_provider_info:join{capacity_type="spot"} and topk by (cluster, node) (1, timestamp(node:cloud_provider_info:join)))
            or
            0 * max by (cluster, node) (kube_node_status_allocatable{resource="cpu"})
          )
          /
          sum by (cluster) (max by (cluster, node) (kube_node_status_allocatable{resource="cpu"}))
