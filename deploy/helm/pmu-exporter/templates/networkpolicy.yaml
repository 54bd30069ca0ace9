{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "pmu-exporter.metadata" . }}
spec:
  podSelector:
    matchLabels:
      {{- include "pmu-exporter.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: {{ .Values.port }}
      from:
        {{- toYaml .Values.networkPolicy.scrapers | nindent 8 }}
  egress:
    - ports:
        {{- range .Values.networkPolicy.apiServerPorts }}
        - port: {{ . }}
        {{- end }}
{{- end }}
