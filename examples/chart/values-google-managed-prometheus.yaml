# For Google's managed Prometheus. It sets instance itself, to <node>:<port's name> for a DaemonSet. So node_exporter
# joins by instance if its port is named metrics, as this chart's is. The Nodes of a cluster pod join by node only.
googleManagedPrometheus:
  enabled: true
# It adds the label cluster to every series.
prefixLabels: true
