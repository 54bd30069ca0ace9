apiVersion: v1
kind: ConfigMap
{{ include "pmu-exporter.metadata" . }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
