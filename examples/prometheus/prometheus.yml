rule_files:
  - ../chart/files/rules.yml
  - recipes.yml

scrape_configs:
  # The pods of the chart or the manifests, for a Prometheus in the same cluster.
  - job_name: cloud_provider_exporter
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - role: pod
            label: app.kubernetes.io/name=cloud-provider-exporter

  # Machines outside Kubernetes.
  - job_name: cloud_provider_exporter_hosts
    static_configs:
      - targets: ["localhost:19637"]
