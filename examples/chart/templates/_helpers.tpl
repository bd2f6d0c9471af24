{{- define "exporter.name" -}}
{{- if contains .Chart.Name .Release.Name }}{{ .Release.Name }}{{ else }}{{ printf "%s-%s" .Release.Name .Chart.Name }}{{ end -}}
{{- end }}

{{- define "exporter.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- /* Takes a list of the root context and any further labels. */}}
{{- define "exporter.metadata" -}}
{{- $root := first . -}}
name: {{ include "exporter.name" $root }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- merge (include "exporter.selector" $root | fromYaml) (index (append . dict) 1) | toYaml | nindent 2 }}
{{- end }}
