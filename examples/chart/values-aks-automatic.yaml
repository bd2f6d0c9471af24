# AKS Automatic refuses a toleration of every taint, and writes to its own namespaces.
# List the taints of your own pools here.
tolerations: []
rbac:
  namespacedRoles: false
# It would raise smaller figures to these.
resources:
  requests:
    cpu: 100m
    memory: 100Mi
  limits:
    memory: 100Mi
clusterPod:
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
