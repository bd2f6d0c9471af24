# False renders nothing, for use as a subchart.
enabled: true

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
# Added to every object, and to the pods.
commonLabels: {}

global:
  # Replaces image.registry.
  imageRegistry: ""
  imagePullSecrets: []

image:
  # No image is published: run make image, and load the archive onto the nodes or push it here.
  registry: localhost
  repository: cloud-provider-exporter
  # The default is the chart's appVersion.
  tag: ""
  # Such as sha256:0123... It takes precedence over the tag.
  digest: ""
  pullPolicy: IfNotPresent
# The Secrets for a private registry, as names or as {name: ...}. global.imagePullSecrets is used too.
imagePullSecrets: []

# node: a pod on each node. cluster: one pod, which labels every Node from the API server. both: the two together.
scope: node
# For the scopes node and both. A Deployment runs one pod, which reports its own node alone.
kind: DaemonSet

# The pod of the scopes cluster and both. It shares all other values, except resources. Beside the DaemonSet it has no
# notices, host network or state on the host. nodeSelector, tolerations and affinity can be given here too, to replace the shared ones.
clusterPod:
  # Enough for 5,000 Nodes. For each 1,000 more, add 4Mi to both figures of memory. The most is 20,000.
  resources:
    requests:
      cpu: 10m
      memory: 64Mi
    limits:
      memory: 128Mi
  # With the scope both, it has an account of its own. The default is the release's full name with -cluster.
  # Let that account use the cloud identity too, or set clusterName.
  serviceAccountName: ""

# These go into the config file, so changing them restarts no pod.
clusterName: ""
cloudProvider: ""
region: ""
zone: ""
# Each is a URL, or {url: ..., valid_status_codes: [200, 404]}.
connectivityURLs: []
# More of the same, under the config file's key. So a list such as arc-connectivity.yml can be given with --values.
connectivity_urls: []

# Name three labels cloud_cluster, cloud_region and cloud_zone.
prefixLabels: false
extraArgs: []
# The default is the image's entry point.
command: []
# Variables, as NAME: value.
env: {}

notices:
  # Poll the cloud for interruptions and maintenance. It changes how Azure and Compute Engine behave: see docs/notices.md.
  enabled: false

state:
  # Keep labels across a restart of the container, in an emptyDir.
  enabled: true
  # A directory on the node instead, which also outlasts the pod. The pod's user, 65534 by default, must be able to write it.
  hostPath: ""

aws:
  # IRSA: a role that allows ec2:DescribeInstances. Pod Identity needs no value.
  roleARN: ""

azure:
  # Workload identity: the client ID of an identity that may read the node resource group.
  clientID: ""
  # Set this too if the cluster has an AKS identity binding for that identity, rather than a federated credential of its own.
  identityBinding: false
  # A Secret with the key azure.json. It is mounted at /etc/cloud_provider_exporter/azure.
  secretName: ""
  # The key in that Secret of an environment file, if it has one.
  environmentKey: ""

proxy:
  # A Secret whose key is a proxy file. It need not exist yet.
  secretName: ""
  key: proxy.env

ca:
  # A ConfigMap whose key holds extra CA certificates. It may be empty, and need not exist yet.
  configMapName: ""
  key: ca.pem

web:
  # A Secret with the key web.yml, for TLS or basic auth. It is mounted at
  # /etc/cloud_provider_exporter/web.
  secretName: ""

serviceAccount:
  create: true
  # The default is the release's full name, or "default" if none is created.
  name: ""
  annotations: {}
  # Make a Secret with a token that does not expire. Only AKS virtual nodes need one.
  tokenSecret: false

rbac:
  create: true
  # Grant three ConfigMaps through Roles in kube-system and kube-public. Where no Role may be made
  # there, set this to false: the ClusterRole then grants those names in every namespace.
  namespacedRoles: true

service:
  # serviceMonitor.enabled also makes the Service.
  enabled: false
  type: ClusterIP
  # Also the port that the exporter listens on.
  port: 19637
  annotations: {}

networkPolicy:
  # Admit traffic to the exporter's port only.
  enabled: false
  # The peers that may reach it. The default is all.
  from: []
  # Egress rules. With none, egress is not limited.
  egress: []

# Joins need this exporter's target to have the instance label of node_exporter on the same node. The monitors set it.
nodeExporter:
  # hostIP: <node's IP>:<port>, as in kube-prometheus-stack. nodeName: as in kube-prometheus. none: keep the pod's address.
  instance: hostIP
  port: 9100

# These three need the Prometheus Operator. Its Prometheus may select them by label. Use one of the monitors, not both.
podMonitor:
  enabled: false
  labels: {}
  # Make it for Azure Monitor's managed Prometheus instead.
  azure: false
  # Added to the endpoint: interval, scheme, tlsConfig, basicAuth and so on.
  endpoint: {}
serviceMonitor:
  enabled: false
  labels: {}
  endpoint: {}
prometheusRule:
  enabled: false
  labels: {}
  # Alerts to leave out, such as CloudProviderClusterUnnamed: true.
  disabled: {}
  # Added to every alert, such as team: platform.
  additionalRuleLabels: {}
  additionalRuleAnnotations: {}
  # The address of your copy of docs/runbook.md. Each alert adds its own anchor.
  runbookUrl: ""
# Another severity for an alert, such as CloudProviderExporterDown: {severity: critical}.
customRules: {}
# The target label that tells your clusters apart, for the rules and the dashboard.
clusterLabel: cluster

# A PodMonitoring and ClusterRules for Google's managed Prometheus. The values for the alerts above apply to them too.
googleManagedPrometheus:
  enabled: false
  endpoint:
    interval: 30s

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

# The image has the user's ID, which leaves OpenShift free to assign its own.
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# The chart adds the request: HTTP, or TCP with web.secretName. null removes a probe.
livenessProbe:
  timeoutSeconds: 5
readinessProbe:
  timeoutSeconds: 5

# For a Deployment, this is its strategy.
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 10%

extraVolumes: []
extraVolumeMounts: []

# Unless these two are set, a DaemonSet tolerates every taint and avoids Fargate and virtual
# nodes, and a Deployment has neither. A value replaces that; [], {} or null gives none.
# In the values.yaml of a parent chart, write [] or {}: Helm drops a null there.
# tolerations: []
# affinity: {}

# kubernetes.io/os is always linux.
nodeSelector: {}
podLabels: {}
priorityClassName: ""
podAnnotations: {}
# Reaches a metadata service that pods cannot, but the restricted Pod Security level forbids it.
hostNetwork: false
