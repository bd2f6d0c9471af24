{{- if and .Values.enabled .Values.dashboard.enabled }}
{{- $metadata := include "exporter.metadata" (list . .Values.dashboard.labels) | fromYaml }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- set $metadata "name" (printf "%s-dashboard" $metadata.name) | toYaml | nindent 2 }}
data:
  cloud-provider-exporter.json: |
    {{- include "exporter.mixinFile" (list . "files/dashboard.json") | trim | nindent 4 }}
{{- end }}
