# Written by `make manifest` from deploy/helm/pmu-exporter. For Kubernetes 1.30 and later.
apiVersion: v1
kind: Namespace
metadata:
  name: pmu-exporter
  labels:
    # The stricter levels forbid hostPath volumes and these capabilities.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pmu-exporter
  namespace: "pmu-exporter"
  labels:
    app.kubernetes.io/name: pmu-exporter
    app.kubernetes.io/instance: "pmu-exporter"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pmu-exporter
  namespace: "pmu-exporter"
  labels:
    app.kubernetes.io/name: pmu-exporter
    app.kubernetes.io/instance: "pmu-exporter"
    app.kubernetes.io/version: "0.1.0"
data:
  config.yaml: |
    {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pmu-exporter
  labels:
    app.kubernetes.io/name: pmu-exporter
    app.kubernetes.io/instance: "pmu-exporter"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pmu-exporter
  labels:
    app.kubernetes.io/name: pmu-exporter
    app.kubernetes.io/instance: "pmu-exporter"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pmu-exporter
subjects:
  - kind: ServiceAccount
    name: pmu-exporter
    namespace: "pmu-exporter"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pmu-exporter
  namespace: "pmu-exporter"
  labels:
    app.kubernetes.io/name: pmu-exporter
    app.kubernetes.io/instance: "pmu-exporter"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pmu-exporter
      app.kubernetes.io/instance: "pmu-exporter"
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pmu-exporter
        app.kubernetes.io/instance: "pmu-exporter"
        app.kubernetes.io/version: "0.1.0"
      annotations:
        checksum/config: "44136fa355b3678a"
    spec:
      serviceAccountName: pmu-exporter
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      containers:
        - name: pmu-exporter
          image: "localhost/pmu-exporter:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --web.listen-address=:10180
            - --config.file=/etc/pmu_exporter/config/config.yaml
            - --path.cgroupfs=/host/cgroup
          env:
            - name: PMU_EXPORTER_NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - name: metrics
              containerPort: 10180
          livenessProbe:
            httpGet: {port: metrics, path: /-/healthy}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {port: metrics, path: /-/ready}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
              - PERFMON
              - BPF
              - SYS_ADMIN
              drop:
              - ALL
            privileged: false
            readOnlyRootFilesystem: true
            runAsUser: 0
            seccompProfile:
              type: RuntimeDefault
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 48Mi
          volumeMounts:
            - name: cgroup
              mountPath: /host/cgroup
              readOnly: true
              recursiveReadOnly: IfPossible
            - name: config
              mountPath: /etc/pmu_exporter/config
              readOnly: true
      volumes:
        - name: cgroup
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: config
          configMap:
            name: pmu-exporter
