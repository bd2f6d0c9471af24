# Autopilot admits only listed keys in a node affinity, and no Role in kube-system.
affinity: {}
rbac:
  namespacedRoles: false
