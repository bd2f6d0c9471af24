{{- $dir := "/etc/cloud_provider_exporter" }}
{{- /* Whole directories are mounted, since a subPath never sees an edit. */}}
{{- $volumes := dict "config" (dict "configMap" (dict "name" (include "exporter.name" .))) }}
{{- $args := list (printf "--config.file=%s/config/config.yml" $dir) }}
{{- with .Values.proxy.secretName }}
  {{- $_ := set $volumes "proxy" (dict "secret" (dict "secretName" . "optional" true)) }}
  {{- $args = append $args (printf "--proxy.file=%s/proxy/%s" $dir $.Values.proxy.key) }}
{{- end }}
{{- with .Values.ca.configMapName }}
  {{- $_ := set $volumes "ca" (dict "configMap" (dict "name" .)) }}
  {{- $args = append $args (printf "--tls.ca-file=%s/ca/%s" $dir $.Values.ca.key) }}
{{- end }}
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
{{- if .Values.prefixLabels }}
  {{- $args = append $args "--metrics.prefix-labels" }}
{{- end -}}
apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata:
  {{- include "exporter.metadata" (list .) | nindent 2 }}
spec:
  {{- if eq .Values.kind "DaemonSet" }}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  {{- else }}
  replicas: 1
  {{- end }}
  selector:
    matchLabels:
      {{- include "exporter.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "exporter.selector" . | nindent 8 }}
        {{- if .Values.azure.clientID }}
        azure.workload.identity/use: "true"
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "exporter.name" . }}
      enableServiceLinks: false
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector:
        {{- merge (dict "kubernetes.io/os" "linux") .Values.nodeSelector | toYaml | nindent 8 }}
      {{- if eq .Values.kind "DaemonSet" }}
      tolerations:
        - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      {{- end }}
      # The image has the user's ID, which leaves OpenShift free to assign its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          {{- with .Values.image }}
          image: {{ printf "%s:%s" (list .registry .repository | compact | join "/") (.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            {{- concat $args .Values.extraArgs | toYaml | nindent 12 }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          ports:
            - name: metrics
              containerPort: 19637
          {{- range $probe, $path := dict "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
          {{ $probe }}:
            {{- if $.Values.web.secretName }}
            # The kubelet has neither the password nor a client certificate.
            tcpSocket:
              port: metrics
            {{- else }}
            httpGet:
              path: {{ $path }}
              port: metrics
            {{- end }}
            timeoutSeconds: 5
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            {{- range $name, $_ := $volumes }}
            - name: {{ $name }}
              mountPath: {{ $dir }}/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        {{- range $name, $source := $volumes }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
