{{- /*
Takes the root context and the name of a file of the mixin, and puts the chart's values in place of the mixin's defaults.
The monitors name the job after the release, so its name joins the selector.
*/}}
{{- define "exporter.mixinFile" -}}
{{- $root := first . }}
{{- $text := regexReplaceAll "([({]|, )cluster([,)]|=~)" ($root.Files.Get (last .)) (printf "${1}%s${2}" ($root.Values.clusterLabel | default "cluster")) }}
{{- with $root.Values.prometheusRule.runbookUrl }}
  {{- $text = regexReplaceAllLiteral "https://[^\"#]*/runbook.md" $text (toJson . | trimAll "\"") }}
{{- end }}
{{- $default := ".*cloud.provider.exporter.*" }}
{{- $job := $root.Values.googleManagedPrometheus.enabled | ternary (printf "%s(-cluster)?" (include "exporter.name" $root)) (include "exporter.shortName" $root) }}
{{- $text | replace $default (regexMatch $default $job | ternary $default (printf "%s|%s" $default $job)) }}
{{- end }}

{{- /* The groups of rules, with the user's changes to the alerts. */}}
{{- define "exporter.ruleGroups" -}}
{{- $values := .Values.prometheusRule }}
{{- $disabled := $values.disabled | default dict }}
{{- $custom := .Values.customRules | default dict }}
{{- $alerts := list }}
{{- $groups := list }}
{{- range (include "exporter.mixinFile" (list . "files/rules.yml") | fromYaml).groups }}
  {{- $rules := list }}
  {{- range .rules }}
    {{- if .alert }}
      {{- /* Of an alert's rules, the first has its usual severity. A later one with another severity keeps that. */}}
      {{- $earlyStage := and (has .alert $alerts) (eq .labels.severity "info") }}
      {{- $alerts = append $alerts .alert }}
      {{- $_ := mergeOverwrite .labels ($values.additionalRuleLabels | default dict) ($earlyStage | ternary dict (get $custom .alert | default dict)) }}
      {{- $_ := mergeOverwrite .annotations ($values.additionalRuleAnnotations | default dict) }}
    {{- end }}
    {{- if not (get $disabled (.alert | default "")) }}{{ $rules = append $rules . }}{{ end }}
  {{- end }}
  {{- if $rules }}{{ $groups = append $groups (set . "rules" $rules) }}{{ end }}
{{- end }}
{{- range $key, $named := dict "prometheusRule.disabled" $disabled "customRules" $custom }}
  {{- range $alert, $_ := $named }}
    {{- if not (has $alert $alerts) }}{{ fail (printf "%s: there is no alert named %s" $key $alert) }}{{ end }}
  {{- end }}
{{- end }}
{{- toYaml $groups }}
{{- end }}
