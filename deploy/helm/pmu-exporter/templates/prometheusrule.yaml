{{- if .Values.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "pmu-exporter.metadata" . }}
  {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/rules.yaml" | required "files/rules.yaml is missing; check the chart out with its symbolic links" | nindent 2 }}
{{- end }}
