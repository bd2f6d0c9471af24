# For Azure Monitor's managed Prometheus. Its rules are Azure resources: import files/rules.yml as a rule group.
podMonitor:
  enabled: true
  azure: true
# Its node_exporter has the node's name as its instance.
nodeExporter:
  instance: nodeName
# It adds the label cluster to every series.
prefixLabels: true
