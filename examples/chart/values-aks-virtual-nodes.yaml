# One pod on an AKS virtual node, which runs no DaemonSet.
kind: Deployment
nodeSelector:
  type: virtual-kubelet
tolerations:
  - {key: virtual-kubelet.io/provider, operator: Exists}
  - {key: azure.com/aci, effect: NoSchedule}
# A virtual node does not tell a pod the cluster's name.
clusterName: ""
# Container Instances allots memory in steps of 0.1 GB.
resources:
  requests:
    cpu: 10m
    memory: 100M
  limits:
    memory: 100M
