# For an EKS cluster with only Fargate, which runs no DaemonSet. A Fargate profile must
# select the namespace. The one pod reports every Node.
scope: cluster
# Fargate does not tell a pod the cluster's name.
clusterName: ""
