---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloud-provider-exporter
  namespace: "monitoring"
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/name: cloud-provider-exporter
---
# Source: cloud-provider-exporter/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: cloud-provider-exporter
  namespace: "monitoring"
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/name: cloud-provider-exporter
data:
  config.yml: |
    cloud_provider: ""
    cluster_name: ""
    connectivity_urls: []

---
# Source: cloud-provider-exporter/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cloud-provider-exporter
  labels:
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/instance: "cloud-provider-exporter"
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
  # Not Roles, since azure-arc may not exist yet, and some clusters allow no Role in kube-system.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [aks-cluster-metadata, azure-clusterconfig, kubeadm-config, shoot-info]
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
  name: cloud-provider-exporter
  labels:
    app.kubernetes.io/name: cloud-provider-exporter
    app.kubernetes.io/instance: "cloud-provider-exporter"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cloud-provider-exporter
subjects:
  - kind: ServiceAccount
    name: cloud-provider-exporter
    namespace: "monitoring"

---
# Source: cloud-provider-exporter/templates/workload.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cloud-provider-exporter
  namespace: "monitoring"
  labels:
    app.kubernetes.io/instance: cloud-provider-exporter
    app.kubernetes.io/name: cloud-provider-exporter
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  selector:
    matchLabels:
      app.kubernetes.io/name: cloud-provider-exporter
      app.kubernetes.io/instance: "cloud-provider-exporter"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cloud-provider-exporter
        app.kubernetes.io/instance: "cloud-provider-exporter"
    spec:
      serviceAccountName: cloud-provider-exporter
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
      # The image has the user's ID, which leaves OpenShift free to assign its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          image: "localhost/cloud-provider-exporter:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --config.file=/etc/cloud_provider_exporter/config/config.yml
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
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/cloud_provider_exporter/config
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: cloud-provider-exporter
