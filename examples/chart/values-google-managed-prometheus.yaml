# For Google's managed Prometheus. It sets instance itself, so join by node.
googleManagedPrometheus:
  enabled: true
prometheusRule:
  disabled:
    CloudProviderNodeUnknown: true
# It adds the label cluster to every series.
prefixLabels: true
