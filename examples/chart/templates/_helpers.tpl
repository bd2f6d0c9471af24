{{- define "exporter.shortName" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "exporter.releaseName" -}}
{{- $short := include "exporter.shortName" . }}
{{- .Values.fullnameOverride | default (contains $short .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $short)) -}}
{{- end }}

{{- define "exporter.name" -}}
{{- if .second }}{{ include "exporter.releaseName" . | trunc 55 | trimSuffix "-" }}-cluster{{ else }}{{ include "exporter.releaseName" . }}{{ end -}}
{{- end }}

{{- /*
Takes the root context and a template's name, and includes the template for each workload. The cluster pod has a context
of its own, with "cluster" set and the values of clusterPod in place. Beside the DaemonSet it has "second" set too:
it then needs names and a selector of its own, and leaves the node's port, state and notices to the DaemonSet.
*/}}
{{- define "exporter.eachWorkload" -}}
{{- $root := first . }}
{{- $scope := $root.Values.scope | default "node" }}
{{- if and $root.Values.enabled (ne $scope "cluster") }}
{{ include (last .) $root }}
{{- end }}
{{- if and $root.Values.enabled (ne $scope "node") }}
  {{- $values := deepCopy $root.Values }}
  {{- $own := $values.clusterPod | default dict }}
  {{- $_ := set $values "kind" "Deployment" }}
  {{- $_ := set $values "resources" dict }}
  {{- range $key, $value := omit $own "serviceAccountName" }}{{ $_ := set $values $key $value }}{{ end }}
  {{- if eq (dig "type" "" ($values.updateStrategy | default dict)) "OnDelete" }}{{ $_ := set $values "updateStrategy" dict }}{{ end }}
  {{- if eq $scope "both" }}
    {{- $args := list }}
    {{- range $values.extraArgs }}{{ if not (regexMatch "^--(notices|state.file=)" .) }}{{ $args = append $args . }}{{ end }}{{ end }}
    {{- range $key, $value := dict "extraArgs" $args "hostNetwork" false "notices" dict "state" (omit $values.state "hostPath") }}
      {{- $_ := set $values $key $value }}
    {{- end }}
    {{- $_ := set $values.serviceAccount "name" $own.serviceAccountName }}
    {{- if and (not $own.serviceAccountName) (not $values.serviceAccount.create) }}
      {{- fail "with scope=both and serviceAccount.create=false, set clusterPod.serviceAccountName: only the cluster pod may list the Nodes" }}
    {{- else if eq ($own.serviceAccountName | default "") (include "exporter.serviceAccount" $root) }}
      {{- fail "clusterPod.serviceAccountName is the DaemonSet's account, but only the cluster pod may list the Nodes" }}
    {{- end }}
  {{- end }}
{{- if eq $scope "both" }}
---
{{- end }}
{{ include (last .) (dict "Values" $values "Release" $root.Release "Chart" $root.Chart "Capabilities" $root.Capabilities "cluster" true "second" (eq $scope "both")) }}
{{- end }}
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
app.kubernetes.io/instance: {{ print .Release.Name (empty .second | ternary "" "_cluster") | quote }}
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

{{- /*
Gives the rules that set node_exporter's instance. It takes a context, the labels that hold a machine's address and its name,
and for metric relabelings the prefix that the metric's name gives their value.
*/}}
{{- define "exporter.instanceRules" -}}
{{- $nodeExporter := .root.Values.nodeExporter }}
{{- $rules := list }}
{{- if .prefix }}{{/* A target label named node would have displaced the Node's own name. */}}
  {{- $rules = append $rules (dict "sourceLabels" (list "__name__" "exported_node") "regex" (printf "%s(.+)" .prefix) "targetLabel" "node" "action" "replace") }}
{{- end }}
{{- if or (eq $nodeExporter.instance "nodeName") (and .prefix (eq $nodeExporter.instance "hostIP")) }}
  {{- $rules = append $rules (dict "sourceLabels" .name "regex" (printf "%s(.+)" .prefix) "targetLabel" "instance" "action" "replace") }}
{{- end }}
{{- if eq $nodeExporter.instance "hostIP" }}
  {{- range $regex, $host := dict "([^:]+)" "$1" "(.*:.*)" "[$1]" }}
    {{- $rules = append $rules (dict "sourceLabels" $.address "regex" (print $.prefix $regex)
      "replacement" (printf "%s:%d" $host (int $nodeExporter.port)) "targetLabel" "instance" "action" "replace") }}
  {{- end }}
{{- end }}
{{- toYaml $rules }}
{{- end }}

{{- /*
Takes a context and a monitor's endpoint. The target gets node_exporter's instance, before the user's own relabelings.
So does each Node's series. A Node without an address gets its name.
*/}}
{{- define "exporter.endpoint" -}}
{{- $root := first . }}
{{- $endpoint := merge (dict "port" "metrics") (last . | default dict) }}
{{- $sources := dict "relabelings" (dict "prefix" "" "address" (list "__meta_kubernetes_pod_host_ip") "name" (list "__meta_kubernetes_pod_node_name")) }}
{{- if $root.cluster }}
  {{- $_ := set $sources "metricRelabelings" (dict "prefix" "cloud_provider_node_info;" "address" (list "__name__" "internal_ip") "name" (list "__name__" "node")) }}
{{- end }}
{{- range $key, $source := $sources }}
  {{- $rules := include "exporter.instanceRules" (set $source "root" $root) | fromYamlArray }}
  {{- with concat $rules (get $endpoint $key | default list) }}{{ $_ := set $endpoint $key . }}{{ end }}
{{- end }}
{{- list $endpoint | toYaml }}
{{- end }}
