{{- if .Values.podMonitor.enabled }}
{{- $endpoint := .Values.podMonitor.endpoint -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "pmu-exporter.metadata" . }}
  {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "pmu-exporter.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      honorLabels: true
      {{- with omit $endpoint "relabelings" }}{{ toYaml . | nindent 6 }}{{ end }}
      relabelings:
        # These name the exporter's own pod, and would land on the series of the node and its CPUs.
        - {action: labeldrop, regex: namespace|pod|container}
        - {action: replace, targetLabel: job, replacement: pmu-exporter}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
        {{- with $endpoint.relabelings }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
