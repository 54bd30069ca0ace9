{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "pmu-exporter.name" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Values.dashboards.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "pmu-exporter.labels" $ | nindent 4 }}
    {{- with $.Values.dashboards.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    {{- toYaml $.Values.dashboards.annotations | nindent 4 }}
data:
  {{- /* The sidecar puts every chart's files in one folder. */}}
  pmu-exporter-{{ base $path }}: |
    {{- $.Files.Get $path | nindent 4 }}
{{- else }}
{{- fail "files/dashboards is empty; check the chart out with its symbolic links" }}
{{- end }}
{{- end }}
