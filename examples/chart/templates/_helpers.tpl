{{- define "exporter.shortName" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "exporter.name" -}}
{{- $short := include "exporter.shortName" . }}
{{- .Values.fullnameOverride | default (contains $short .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $short)) -}}
{{- end }}

{{- define "exporter.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end }}

{{- define "exporter.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "exporter.name" .) "default") -}}
{{- end }}

{{- define "exporter.selector" -}}
app.kubernetes.io/name: {{ include "exporter.shortName" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- /* These two take a list of the root context and any further labels. The selector's labels always win. */}}
{{- define "exporter.labels" -}}
{{- $root := first . -}}
{{- $standard := dict "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_")
  "app.kubernetes.io/version" ($root.Chart.AppVersion | replace "+" "_") "app.kubernetes.io/managed-by" $root.Release.Service }}
{{- merge (include "exporter.selector" $root | fromYaml) (index (append . dict) 1 | default dict) ($root.Values.commonLabels | default dict) $standard | toYaml -}}
{{- end }}

{{- define "exporter.metadata" -}}
name: {{ include "exporter.name" (first .) | quote }}
namespace: {{ include "exporter.namespace" (first .) | quote }}
labels:
  {{- include "exporter.labels" . | nindent 2 }}
{{- end }}
