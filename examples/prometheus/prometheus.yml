# Each job gives the exporter's targets the instance label of node_exporter on the same machine.
rule_files:
  - ../chart/files/rules.yml

scrape_configs:
  # The pods of the chart or the manifests, for a Prometheus in the same cluster.
  - job_name: cloud_provider_exporter
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - role: pod
            label: app.kubernetes.io/name=cloud-provider-exporter
            field: status.phase=Running
    relabel_configs:
      # If your node_exporter's instance is the node's name, use __meta_kubernetes_pod_node_name as it is instead.
      - source_labels: [__meta_kubernetes_pod_host_ip]
        regex: ([^:]+)
        replacement: $1:9100
        target_label: instance
      - source_labels: [__meta_kubernetes_pod_host_ip]
        regex: (.*:.*)
        replacement: "[$1]:9100"
        target_label: instance
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: pod
    # For a pod with --scope=cluster: each Node's series gets the instance of that Node's node_exporter.
    metric_relabel_configs:
      # This is for a Node without an address. If your node_exporter's instance is the node's name, keep only this.
      - source_labels: [__name__, node]
        regex: cloud_provider_node_info;(.+)
        target_label: instance
      - source_labels: [__name__, internal_ip]
        regex: cloud_provider_node_info;([^:]+)
        replacement: $1:9100
        target_label: instance
      - source_labels: [__name__, internal_ip]
        regex: cloud_provider_node_info;(.*:.*)
        replacement: "[$1]:9100"
        target_label: instance

  # Machines outside Kubernetes. Spell each host as in node_exporter's job.
  - job_name: cloud_provider_exporter_hosts
    static_configs:
      - targets: ["localhost:19637"]
    relabel_configs:
      - source_labels: [__address__]
        regex: (.+):\d+
        replacement: $1:9100
        target_label: instance
