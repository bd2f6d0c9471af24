{{- /*
Gives "true" unless the chart is turned off. Every template begins with it, because it
also fills in the values that helm upgrade --reuse-values does not bring from 0.1.0.
*/}}
{{- define "exporter.enabled" -}}
{{- if not (and (hasKey .Values "namespaceOverride") (hasKey .Values "extraVolumeMounts")) }}
  {{- range $key, $default := include "exporter.addedValues" . | fromYaml }}
    {{- if not (hasKey $.Values $key) }}{{ $_ := set $.Values $key $default }}{{ end }}
  {{- end }}
{{- end }}
{{- range $key, $default := pick (include "exporter.addedValues" . | fromYaml) "global" "notices" "state" "serviceAccount" "rbac" "service" "networkPolicy" "serviceMonitor" }}
  {{- $_ := set $.Values $key (mergeOverwrite $default (get $.Values $key | default dict)) }}
{{- end }}
{{- if ne (toString .Values.enabled) "false" }}true{{ end }}
{{- end }}

{{- define "exporter.addedValues" -}}
global: {}
notices: {}
networkPolicy: {}
serviceMonitor: {}
state: {enabled: true}
serviceAccount: {create: true}
rbac: {create: true, namespacedRoles: true}
service: {type: ClusterIP, port: 19637}
securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
containerSecurityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
livenessProbe: {timeoutSeconds: 5}
readinessProbe: {timeoutSeconds: 5}
updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
{{- end }}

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
