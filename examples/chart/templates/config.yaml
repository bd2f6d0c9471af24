{{- if .Values.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
data:
  config.yml: |
    {{- dict "cluster_name" .Values.clusterName "cloud_provider" .Values.cloudProvider "connectivity_urls" .Values.connectivityURLs | toYaml | nindent 4 }}
{{- end }}
