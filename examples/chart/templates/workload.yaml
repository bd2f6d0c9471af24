{{- include "exporter.eachWorkload" (list . "exporter.workload") }}

{{- define "exporter.workload" }}
{{- $dir := "/etc/cloud_provider_exporter" }}
{{- /* These files are where the program looks by default, so that a command in kubectl exec sees them too. */}}
{{- $files := list (dict "configMap" (dict "name" (include "exporter.releaseName" .))) }}
{{- $args := list }}
{{- with .Values.proxy.secretName }}
  {{- if hasSuffix ".json" (lower $.Values.proxy.key) }}{{/* It may name another key of the Secret. */}}
    {{- $files = prepend $files (dict "secret" (dict "name" . "optional" true)) }}
  {{- end }}
  {{- $files = append $files (dict "secret" (dict "name" . "optional" true "items" (list (dict "key" $.Values.proxy.key "path" "proxy.env")))) }}
  {{- $args = append $args (printf "--proxy.file=%s/proxy.env" $dir) }}
{{- end }}
{{- with .Values.ca.configMapName }}
  {{- $files = append $files (dict "configMap" (dict "name" . "optional" true "items" (list (dict "key" $.Values.ca.key "path" "ca.pem")))) }}
{{- end }}
{{- $args = prepend $args (printf "--config.file=%s/config.yml" $dir) }}
{{- /* Whole directories are mounted, since a subPath never sees an edit. */}}
{{- $volumes := dict }}
{{- with .Values.azure.secretName }}
  {{- $_ := set $volumes "azure" (dict "secret" (dict "secretName" .)) }}
  {{- $args = append $args (printf "--azure.config-file=%s/azure/azure.json" $dir) }}
  {{- with $.Values.azure.environmentKey }}
    {{- $args = append $args (printf "--azure.environment-file=%s/azure/%s" $dir .) }}
  {{- end }}
{{- end }}
{{- with .Values.web.secretName }}
  {{- $_ := set $volumes "web" (dict "secret" (dict "secretName" .)) }}
  {{- $args = append $args (printf "--web.config.file=%s/web/web.yml" $dir) }}
{{- end }}
{{- if .cluster }}{{ $args = append $args "--scope=cluster" }}{{ end }}
{{- if .Values.prefixLabels }}{{ $args = append $args "--metrics.prefix-labels" }}{{ end }}
{{- if and .Values.notices.enabled (not (has "--notices" .Values.extraArgs)) }}{{ $args = append $args "--notices" }}{{ end }}
{{- if .Values.state.enabled }}{{ $args = append $args "--state.file=/var/lib/cloud_provider_exporter/state.json" }}{{ end }}
{{- $port := int .Values.service.port }}
{{- if and (ne $port 19637) (not (contains "--web.listen-address" (join " " .Values.extraArgs))) }}{{ $args = append $args (printf "--web.listen-address=:%d" $port) }}{{ end }}
{{- $podLabels := deepCopy (.Values.podLabels | default dict) }}
{{- if .Values.azure.clientID }}{{ $_ := set $podLabels "azure.workload.identity/use" "true" }}{{ end }}
{{- $podAnnotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if .Values.azure.identityBinding }}{{ $_ := set $podAnnotations "azure.workload.identity/use-identity-binding" "true" }}{{ end }}
{{- $pullSecrets := list }}
{{- range concat (.Values.global.imagePullSecrets | default list) (.Values.imagePullSecrets | default list) }}
  {{- $pullSecrets = append $pullSecrets (kindIs "string" . | ternary (dict "name" .) .) }}
{{- end }}
apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
spec:
  {{- if eq .Values.kind "Deployment" }}
  replicas: 1
  {{- end }}
  {{- with .Values.updateStrategy }}
  {{ eq $.Values.kind "DaemonSet" | ternary "updateStrategy" "strategy" }}:
    {{- eq (.type | default "RollingUpdate") "RollingUpdate" | ternary . (omit . "rollingUpdate") | toYaml | nindent 4 }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "exporter.labels" (list . $podLabels) | nindent 8 }}
      {{- with $podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "exporter.serviceAccount" . | quote }}
      enableServiceLinks: false
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with $pullSecrets }}
      imagePullSecrets:
        {{- uniq . | toYaml | nindent 8 }}
      {{- end }}
      {{- include "exporter.placement" . | nindent 6 }}
      {{- with .Values.securityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: exporter
          image: {{ include "exporter.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- with .Values.command }}
          command:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          args:
            {{- concat $args (.Values.extraArgs | default list) | toYaml | nindent 12 }}
          env:
            {{- if not (hasKey (.Values.env | default dict) "NODE_NAME") }}
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            {{- end }}
            {{- range $name, $value := .Values.env }}
            - name: {{ quote $name }}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ $port }}
          {{- range $name, $path := dict "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
          {{- with get $.Values $name }}
          {{ $name }}:
            {{- include "exporter.probe" (dict "root" $ "probe" . "path" $path) | nindent 12 }}
          {{- end }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          {{- with .Values.containerSecurityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: config
              mountPath: {{ $dir }}
              readOnly: true
            {{- range $name, $_ := $volumes }}
            - name: {{ $name }}
              mountPath: {{ $dir }}/{{ $name }}
              readOnly: true
            {{- end }}
            {{- if .Values.state.enabled }}
            - name: state
              mountPath: /var/lib/cloud_provider_exporter
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          projected:
            sources:
              {{- toYaml $files | nindent 14 }}
        {{- range $name, $source := $volumes }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
        {{- if .Values.state.enabled }}
        - name: state
          {{- with .Values.state.hostPath }}
          hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
