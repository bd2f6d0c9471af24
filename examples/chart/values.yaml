image:
  # No image is published: build one, and push it here or load it onto the nodes.
  registry: localhost
  repository: cloud-provider-exporter
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of the Secrets for a private registry.
  pullSecrets: []

# A Deployment runs one pod, which reports its own node alone. It suits a cluster
# that has only Fargate or virtual nodes.
kind: DaemonSet

# These three go into the config file, so changing them restarts no pod.
clusterName: ""
cloudProvider: ""
connectivityURLs: []

# Name three labels cloud_cluster, cloud_region and cloud_zone.
prefixLabels: false
extraArgs: []

aws:
  # IRSA: a role that allows ec2:DescribeInstances. Pod Identity needs no value.
  roleARN: ""

azure:
  # Workload identity: the client ID of an identity that may read the node resource group.
  clientID: ""
  # A Secret with the key azure.json. It is mounted at /etc/cloud_provider_exporter/azure.
  secretName: ""
  # The key in that Secret of an environment file, if it has one.
  environmentKey: ""

proxy:
  # A Secret whose key is a proxy file. It need not exist yet.
  secretName: ""
  key: proxy.env

ca:
  # A ConfigMap whose key holds extra root certificates.
  configMapName: ""
  key: ca.pem

web:
  # A Secret with the key web.yml, for TLS or basic auth. It is mounted at
  # /etc/cloud_provider_exporter/web.
  secretName: ""

# These two need the Prometheus Operator. Its Prometheus may select them by label.
podMonitor:
  enabled: false
  labels: {}
  # Added to the endpoint: interval, scheme, tlsConfig, basicAuth and so on.
  endpoint: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar. The dashboard needs the recording rules.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# From the figures in docs/performance.md. A CPU limit would only slow the start.
resources:
  requests:
    cpu: 5m
    memory: 32Mi
  limits:
    memory: 64Mi

nodeSelector: {}
priorityClassName: ""
podAnnotations: {}
# Reaches a metadata service that pods cannot, but the restricted Pod Security level forbids it.
hostNetwork: false
