image:
  # `make image` builds this. Push it to a registry that your nodes can reach, and name that here.
  repository: localhost/pmu-exporter
  tag: "" # the chart's appVersion by default
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# The exporter's configuration file (docs/configuration.md). A change restarts the pods.
config: {}
#  kubernetes:
#    pod_labels: [app.kubernetes.io/name, team]

# A Secret whose key web.yaml is the --web.config.file. Its other keys, such as certificates, lie
# beside that in /etc/pmu_exporter/web. Probes then only connect, since they have no credentials.
webConfigSecret: ""

port: 10180
hostNetwork: false
extraArgs: []
extraVolumes: []
extraVolumeMounts: []

# Kubernetes gives added capabilities to root only. SYS_ADMIN is for Debian's and Ubuntu's
# kernel.perf_event_paranoid of 3 or 4; at 2 or lower the exporter drops it, and you can remove it.
securityContext:
  runAsUser: 0
  privileged: false
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
    add: [PERFMON, BPF, SYS_ADMIN]
  seccompProfile:
    type: RuntimeDefault

# No CPU limit: throttling would stall the rotation of counters.
resources:
  requests:
    cpu: 10m
    memory: 48Mi
  limits:
    memory: 256Mi

nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 10%

# These two need the Prometheus Operator. `labels` are what your Prometheus selects them by.
podMonitor:
  enabled: false
  labels: {}
  endpoint: {} # more fields of the endpoint: interval, scheme, tlsConfig, basicAuth, ...
prometheusRule:
  enabled: false
  labels: {}

# One ConfigMap a dashboard, for Grafana's sidecar.
dashboards:
  enabled: false
  namespace: "" # the release's by default
  labels:
    grafana_dashboard: "1"
  annotations: {}

# Lets in only scrapes, and lets out only requests to the API server's ports.
networkPolicy:
  enabled: false
  scrapers: # NetworkPolicy peers; by default, any pod of the cluster
    - namespaceSelector: {}
  apiServerPorts: [443, 6443]
