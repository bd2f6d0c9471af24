---
# Source: cloud-provider-exporter/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter
  namespace: monitoring

---
# Source: cloud-provider-exporter/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: "cloud-provider-exporter"
  namespace: "monitoring"
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
data:
  config.yml: |
    cloud_provider: ""
    cluster_name: ""
    connectivity_urls: []
    region: ""
    zone: ""

---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
  # azure-clusterconfig has no Role, since its namespace azure-arc may not exist yet.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [azure-clusterconfig]
    verbs: [get]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures]
    resourceNames: [cluster]
    verbs: [get]
---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "cloud-provider-exporter.monitoring"
subjects:
  - kind: ServiceAccount
    name: "cloud-provider-exporter"
    namespace: "monitoring"
---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
  namespace: kube-public
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [aks-cluster-metadata]
    verbs: [get]
---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kubeadm-config, shoot-info]
    verbs: [get]
---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
  namespace: kube-public
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "cloud-provider-exporter.monitoring"
subjects:
  - kind: ServiceAccount
    name: "cloud-provider-exporter"
    namespace: "monitoring"
---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
  name: cloud-provider-exporter.monitoring
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "cloud-provider-exporter.monitoring"
subjects:
  - kind: ServiceAccount
    name: "cloud-provider-exporter"
    namespace: "monitoring"

---
# Source: cloud-provider-exporter/templates/workload.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: "cloud-provider-exporter"
  namespace: "monitoring"
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/version: 0.4.0
    helm.sh/chart: cloud-provider-exporter-0.4.0
spec:
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
  selector:
    matchLabels:
      app.kubernetes.io/name: "cloud-provider-exporter"
      app.kubernetes.io/instance: "cloud-provider-exporter"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: cloud-provider-exporter
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: cloud-provider-exporter
        app.kubernetes.io/version: 0.4.0
        helm.sh/chart: cloud-provider-exporter-0.4.0
    spec:
      serviceAccountName: "cloud-provider-exporter"
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          image: "localhost/cloud-provider-exporter:0.4.0"
          imagePullPolicy: IfNotPresent
          args:
            - --config.file=/etc/cloud_provider_exporter/config.yml
            - --state.file=/var/lib/cloud_provider_exporter/state.json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          ports:
            - name: metrics
              containerPort: 19637
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: metrics
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /-/ready
              port: metrics
            timeoutSeconds: 5
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 5m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: config
              mountPath: /etc/cloud_provider_exporter
              readOnly: true
            - name: state
              mountPath: /var/lib/cloud_provider_exporter
      volumes:
        - name: config
          projected:
            sources:
              - configMap:
                  name: cloud-provider-exporter
        - name: state
          emptyDir: {}
