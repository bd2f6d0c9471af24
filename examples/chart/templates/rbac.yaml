{{- include "exporter.eachWorkload" (list . "exporter.rbac") }}

{{- /* Takes the root context, a role's kind, and the role's metadata. */}}
{{- define "exporter.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- toYaml .metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ quote .metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "exporter.serviceAccount" .root | quote }}
    namespace: {{ include "exporter.namespace" .root | quote }}
{{- end }}

{{- define "exporter.rbac" }}
{{- if .Values.rbac.create }}
{{- $metadata := omit (include "exporter.metadata" (list .) | fromYaml) "namespace" }}
{{- $_ := set $metadata "name" (include "exporter.clusterWideName" .) }}
{{- /* GKE Autopilot, which has this API, allows no Role in kube-system. */}}
{{- $namespaced := and .Values.rbac.namespacedRoles (not (.Capabilities.APIVersions.Has "auto.gke.io/v1")) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get{{ if .cluster }}, list, watch{{ end }}]
  # azure-clusterconfig has no Role, since its namespace azure-arc may not exist yet.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [azure-clusterconfig{{ if not $namespaced }}, aks-cluster-metadata, kubeadm-config, shoot-info{{ end }}]
    verbs: [get]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [get]
  {{- if .Values.azure.identityBinding }}
  - apiGroups: [cid.wi.aks.azure.com]
    resources: [{{ required "azure.identityBinding needs azure.clientID" .Values.azure.clientID | quote }}]
    verbs: [use-managed-identity]
  {{- end }}
---
{{ include "exporter.binding" (dict "root" . "kind" "ClusterRole" "metadata" $metadata) }}
{{- if $namespaced }}
{{- range $namespace, $names := dict "kube-public" "aks-cluster-metadata" "kube-system" "kubeadm-config, shoot-info" }}
{{- $metadata := merge (dict "namespace" $namespace) $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $names }}]
    verbs: [get]
---
{{ include "exporter.binding" (dict "root" $ "kind" "Role" "metadata" $metadata) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
