# For a cluster that is built in a factory and cannot pull images: see docs/factory-to-site.md.
image:
  pullPolicy: Never
proxy:
  secretName: proxy
connectivityURLs: [https://management.azure.com]

# The labels outlast the pod. The kubelet makes this directory for root, so the pod runs as root,
# still with no capabilities and a read-only file system. If your image of the machine gives the
# directory to the user 65534, remove securityContext.
state:
  hostPath: /var/lib/cloud-provider-exporter
securityContext:
  runAsNonRoot: false
  runAsUser: 0
