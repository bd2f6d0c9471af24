{{- define "exporter.image" -}}
{{- $image := .Values.image }}
{{- list (.Values.global.imageRegistry | default $image.registry) $image.repository | compact | join "/" }}:{{ $image.tag | default .Chart.AppVersion }}
{{- with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{- /* The pod's fields that say where it runs. */}}
{{- define "exporter.placement" -}}
{{- range $key, $value := .Values.nodeSelector }}
  {{- if and (has $key (list "kubernetes.io/os" "beta.kubernetes.io/os")) (ne $value "linux") }}
    {{- fail (printf "nodeSelector has %s=%s, but the image is for Linux only. On Windows, install the exporter as a service: see docs/deploying.md" $key $value) }}
  {{- end }}
{{- end -}}
nodeSelector:
  {{- merge (dict "kubernetes.io/os" "linux") (.Values.nodeSelector | default dict) | toYaml | nindent 2 }}
{{- $everywhere := eq .Values.kind "DaemonSet" }}
{{- if .Values.tolerations }}
tolerations:
  {{- toYaml .Values.tolerations | nindent 2 }}
{{- else if and $everywhere (not (hasKey .Values "tolerations")) }}
tolerations:
  - operator: Exists
{{- end }}
{{- if .Values.affinity }}
affinity:
  {{- toYaml .Values.affinity | nindent 2 }}
{{- else if and $everywhere (not (hasKey .Values "affinity")) }}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
            - {key: type, operator: NotIn, values: [virtual-kubelet]}
{{- end }}
{{- end }}

{{- /* Takes the root context, the user's probe, and the path to ask for. */}}
{{- define "exporter.probe" -}}
{{- $probe := deepCopy .probe }}
{{- if or $probe.exec $probe.grpc $probe.tcpSocket }}
{{- else if and .root.Values.web.secretName (not $probe.httpGet) }}
  {{- /* The kubelet has neither the password nor a client certificate. */}}
  {{- $_ := set $probe "tcpSocket" (dict "port" "metrics") }}
{{- else }}
  {{- $request := merge ($probe.httpGet | default dict) (dict "path" .path "port" "metrics") }}
  {{- with $request.scheme }}{{ $_ := set $request "scheme" (upper .) }}{{ end }}
  {{- $_ := set $probe "httpGet" $request }}
{{- end }}
{{- toYaml $probe }}
{{- end }}
