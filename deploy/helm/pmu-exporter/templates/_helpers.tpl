{{- define "pmu-exporter.name" -}}
{{- $plain := contains .Chart.Name .Release.Name }}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) $plain | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "pmu-exporter.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "pmu-exporter.labels" -}}
{{ include "pmu-exporter.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Ends with the labels, so that more can follow. */}}
{{- define "pmu-exporter.metadata" -}}
metadata:
  name: {{ include "pmu-exporter.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pmu-exporter.labels" . | nindent 4 }}
{{- end }}
