apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
  {{- if or .Values.aws.roleARN .Values.azure.clientID }}
  annotations:
    {{- with .Values.aws.roleARN }}
    eks.amazonaws.com/role-arn: {{ quote . }}
    {{- end }}
    {{- with .Values.azure.clientID }}
    azure.workload.identity/client-id: {{ quote . }}
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "exporter.name" . }}
  labels:
    {{- include "exporter.selector" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
  # Not Roles, since azure-arc may not exist yet, and some clusters allow no Role in kube-system.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [aks-cluster-metadata, azure-clusterconfig, kubeadm-config, shoot-info]
    verbs: [get]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "exporter.name" . }}
  labels:
    {{- include "exporter.selector" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "exporter.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "exporter.name" . }}
    namespace: {{ .Release.Namespace | quote }}
