{{- include "exporter.eachWorkload" (list . "exporter.account") }}

{{- define "exporter.account" }}
{{- if .Values.serviceAccount.create }}
{{- $annotations := deepCopy (.Values.serviceAccount.annotations | default dict) }}
{{- with .Values.aws.roleARN }}{{ $_ := set $annotations "eks.amazonaws.com/role-arn" . }}{{ end }}
{{- with .Values.azure.clientID }}{{ $_ := set $annotations "azure.workload.identity/client-id" . }}{{ end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- set (include "exporter.metadata" (list .) | fromYaml) "name" (include "exporter.serviceAccount" .) | toYaml | nindent 2 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.serviceAccount.tokenSecret }}
---
{{- $metadata := include "exporter.metadata" (list .) | fromYaml }}
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- set $metadata "name" (printf "%s-token" $metadata.name) | toYaml | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: {{ include "exporter.serviceAccount" . | quote }}
{{- end }}
{{- end }}
