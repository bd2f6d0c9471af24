{{- include "exporter.eachWorkload" (list . "exporter.podMonitor") }}

{{- define "exporter.podMonitor" }}
{{- if .Values.podMonitor.enabled }}
apiVersion: {{ .Values.podMonitor.azure | ternary "azmonitoring" "monitoring" }}.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "exporter.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  # The alert for an exporter that is down finds its targets by this job name.
  jobLabel: app.kubernetes.io/name
  {{- if .Values.podMonitor.azure }}
  labelLimit: 63
  labelNameLengthLimit: 511
  labelValueLengthLimit: 1023
  {{- end }}
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  podMetricsEndpoints:
    {{- include "exporter.endpoint" (list . .Values.podMonitor.endpoint) | nindent 4 }}
{{- end }}
{{- end }}
