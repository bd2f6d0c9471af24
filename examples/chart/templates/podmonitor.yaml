{{- if and .Values.enabled .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "exporter.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  # The alert for an exporter that is down finds its targets by this job name.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  podMetricsEndpoints:
    {{- merge (dict "port" "metrics") .Values.podMonitor.endpoint | list | toYaml | nindent 4 }}
{{- end }}
