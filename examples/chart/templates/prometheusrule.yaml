{{- if and .Values.enabled .Values.prometheusRule.enabled }}
{{- $text := .Files.Get "files/rules.yml" }}
{{- with .Values.nameOverride }}
  {{- /* The monitors name the job after it. */}}
  {{- $text = replace ".*cloud.provider.exporter.*" (printf ".*cloud.provider.exporter.*|%s" .) $text }}
{{- end }}
{{- $disabled := .Values.prometheusRule.disabled | default dict }}
{{- range $alert, $_ := $disabled }}
  {{- if not (contains (printf "- alert: %s\n" $alert) $text) }}
    {{- fail (printf "prometheusRule.disabled: there is no alert named %s" $alert) }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exporter.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    {{- range (fromYaml $text).groups }}
      {{- $rules := list }}
      {{- range .rules }}
        {{- if not (get $disabled (.alert | default "")) }}{{ $rules = append $rules . }}{{ end }}
      {{- end }}
      {{- if $rules }}
        {{- set . "rules" $rules | list | toYaml | nindent 4 }}
      {{- end }}
    {{- end }}
{{- end }}
