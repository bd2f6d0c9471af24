# The hosts that Azure Arc needs in public Azure, for the command check or for --config.file.
# Replace westeurope with the region of your Arc resources.
#
# They are from Microsoft's network requirements for Arc-enabled Kubernetes
# (2026-08-28) and Arc-enabled servers (2025-09-29). docs/factory-to-site.md
# lists the wildcard names that a file like this cannot test.
connectivity_urls:
  # Arc-enabled Kubernetes, and so AKS Edge Essentials.
  - https://management.azure.com
  - https://westeurope.dp.kubernetesconfiguration.azure.com
  - https://login.microsoftonline.com
  - https://westeurope.login.microsoft.com
  - https://login.windows.net
  - https://mcr.microsoft.com
  - https://westeurope.data.mcr.microsoft.com
  - https://gbl.his.arc.azure.com
  # Only while the cluster is first connected.
  - https://dl.k8s.io
  # Cluster Connect and custom locations.
  - https://guestnotificationservice.azure.com
  - https://sts.windows.net
  # Cluster extensions.
  - https://linuxgeneva-microsoft.azurecr.io
  # The Arc agent on the Windows host of AKS Edge Essentials.
  - https://pas.windows.net
  - https://download.microsoft.com
  # With Azure RBAC, also these two:
  # - https://graph.microsoft.com
  # - https://westeurope.obo.arc.azure.com:8084
