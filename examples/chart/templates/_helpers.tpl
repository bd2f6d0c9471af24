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

{{- /* For objects outside the release's namespace, so that one release name can be used in several. */}}
{{- define "exporter.clusterWideName" -}}
{{- printf "%s.%s" (include "exporter.name" .) (include "exporter.namespace" .) -}}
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

{{- /* Takes the root context and the name of a file of the mixin. The monitors name the job after the release, so its name joins the selector. */}}
{{- define "exporter.mixinFile" -}}
{{- $root := first . }}
{{- $default := ".*cloud.provider.exporter.*" }}
{{- $job := $root.Values.googleManagedPrometheus.enabled | ternary (include "exporter.name" $root) (include "exporter.shortName" $root) }}
{{- $root.Files.Get (last .) | replace $default (regexMatch $default $job | ternary $default (printf "%s|%s" $default $job)) }}
{{- end }}

{{- /* The groups of rules, without the alerts that are turned off. */}}
{{- define "exporter.ruleGroups" -}}
{{- $disabled := .Values.prometheusRule.disabled | default dict }}
{{- $alerts := list }}
{{- $groups := list }}
{{- range (include "exporter.mixinFile" (list . "files/rules.yml") | fromYaml).groups }}
  {{- $rules := list }}
  {{- range .rules }}
    {{- $alerts = append $alerts .alert }}
    {{- if not (get $disabled (.alert | default "")) }}{{ $rules = append $rules . }}{{ end }}
  {{- end }}
  {{- if $rules }}{{ $groups = append $groups (set . "rules" $rules) }}{{ end }}
{{- end }}
{{- range $alert, $_ := $disabled }}
  {{- if not (has $alert $alerts) }}{{ fail (printf "prometheusRule.disabled: there is no alert named %s" $alert) }}{{ end }}
{{- end }}
{{- toYaml $groups }}
{{- end }}

{{- /* Takes the root context and a monitor's endpoint. The target gets node_exporter's instance, before the user's own relabelings. */}}
{{- define "exporter.endpoint" -}}
{{- $nodeExporter := (first .).Values.nodeExporter }}
{{- $endpoint := merge (dict "port" "metrics") (last . | default dict) }}
{{- $rules := list }}
{{- if eq $nodeExporter.instance "hostIP" }}
  {{- range $regex, $host := dict "([^:]+)" "$1" "(.*:.*)" "[$1]" }}
    {{- $rules = append $rules (dict "sourceLabels" (list "__meta_kubernetes_pod_host_ip") "regex" $regex
      "replacement" (printf "%s:%d" $host (int $nodeExporter.port)) "targetLabel" "instance" "action" "replace") }}
  {{- end }}
{{- else if eq $nodeExporter.instance "nodeName" }}
  {{- $rules = append $rules (dict "sourceLabels" (list "__meta_kubernetes_pod_node_name") "targetLabel" "instance" "action" "replace") }}
{{- end }}
{{- with concat $rules ($endpoint.relabelings | default list) }}{{ $_ := set $endpoint "relabelings" . }}{{ end }}
{{- list $endpoint | toYaml }}
{{- end }}
