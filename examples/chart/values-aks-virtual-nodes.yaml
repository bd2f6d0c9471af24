# One pod on an AKS virtual node, which runs no DaemonSet. It reports every Node.
scope: cluster
nodeSelector:
  type: virtual-kubelet
tolerations:
  - {key: virtual-kubelet.io/provider, operator: Exists}
  - {key: azure.com/aci, effect: NoSchedule}
# A virtual node does not tell a pod the cluster's name.
clusterName: ""
# Container Instances allots memory in steps of 0.1 GB.
clusterPod:
  resources:
    requests:
      cpu: 10m
      memory: 200M
    limits:
      memory: 200M
# It refuses args without a command, and the TCP probes that web.secretName would bring.
command: [/cloud_provider_exporter]
livenessProbe: null
readinessProbe: null
# It mounts a service account's token only from a Secret.
serviceAccount:
  tokenSecret: true
