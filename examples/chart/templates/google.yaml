{{- if and .Values.enabled .Values.googleManagedPrometheus.enabled }}
{{- $groups := include "exporter.ruleGroups" . | fromYamlArray }}
{{- range $groups }}{{ $_ := set . "interval" "1m" }}{{ end }}
{{- include "exporter.eachWorkload" (list . "exporter.podMonitoring") }}
---
# The kind Rules would see only the series of its own namespace.
apiVersion: monitoring.googleapis.com/v1
kind: ClusterRules
metadata:
  name: {{ include "exporter.clusterWideName" . | quote }}
  labels:
    {{- include "exporter.labels" (list .) | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- define "exporter.podMonitoring" }}
apiVersion: monitoring.googleapis.com/v1
kind: PodMonitoring
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  endpoints:
    {{- merge (dict "port" "metrics") (.Values.googleManagedPrometheus.endpoint | default dict) | list | toYaml | nindent 4 }}
{{- end }}
