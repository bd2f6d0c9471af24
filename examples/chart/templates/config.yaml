{{- if .Values.enabled }}
{{- $names := .Files.Get "files/providers.txt" | trim | splitList "\n" }}
{{- with .Values.cloudProvider | default "" | trim }}
  {{- if not (has (lower .) $names) }}
    {{- fail (printf "cloudProvider: %q is no known provider or cloud; the valid names are %s" . (join ", " $names)) }}
  {{- end }}
{{- end }}
{{- $urls := concat (.Values.connectivityURLs | default list) (.Values.connectivity_urls | default list) | uniq }}
{{- $targets := list }}
{{- range $urls }}
  {{- $target := regexReplaceAll "[?#].*" (kindIs "string" . | ternary (dict "url" .) .).url "" }}
  {{- if has $target $targets }}{{ fail (printf "connectivityURLs: %s is listed twice" $target) }}{{ end }}
  {{- $targets = append $targets $target }}
{{- end }}
{{- if gt (len $urls) 100 }}{{ fail "connectivityURLs: at most 100 URLs can be checked" }}{{ end }}
{{- $config := dict "cluster_name" .Values.clusterName "cloud_provider" .Values.cloudProvider "region" .Values.region "zone" .Values.zone "connectivity_urls" $urls }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
data:
  {{- if .Values.ca.configMapName }}
  {{- $_ := set $config "ca_file" "ca.pem" }}
  # The CA's own ConfigMap is mounted over this. If that loses its key, there are no extra CA certificates.
  ca.pem: ""
  {{- end }}
  config.yml: |
    {{- toYaml $config | nindent 4 }}
{{- end }}
