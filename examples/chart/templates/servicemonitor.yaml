{{- include "exporter.eachWorkload" (list . "exporter.serviceMonitor") }}

{{- define "exporter.serviceMonitor" }}
{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "exporter.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  # The alert for an exporter that is down finds its targets by this job name.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  endpoints:
    {{- include "exporter.endpoint" (list . .Values.serviceMonitor.endpoint) | nindent 4 }}
{{- end }}
{{- end }}
