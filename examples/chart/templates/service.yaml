{{- include "exporter.eachWorkload" (list . "exporter.service") }}

{{- define "exporter.service" }}
{{- if or .Values.service.enabled .Values.serviceMonitor.enabled }}
{{- $metadata := include "exporter.metadata" (list .) | fromYaml }}
apiVersion: v1
kind: Service
metadata:
  {{- set $metadata "name" ($metadata.name | trunc 63 | trimSuffix "-") | toYaml | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "exporter.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ int .Values.service.port }}
      targetPort: metrics
{{- end }}
{{- end }}
