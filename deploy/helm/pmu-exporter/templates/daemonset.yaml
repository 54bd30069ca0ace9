{{- define "pmu-exporter.probe" -}}
{{- if .secured -}}
tcpSocket: {port: metrics}
{{- else -}}
httpGet: {port: metrics, path: {{ .path }}}
{{- end }}
timeoutSeconds: 5
{{- end -}}
apiVersion: apps/v1
kind: DaemonSet
{{ include "pmu-exporter.metadata" . }}
spec:
  selector:
    matchLabels:
      {{- include "pmu-exporter.selector" . | nindent 6 }}
  updateStrategy:
    {{- toYaml .Values.updateStrategy | nindent 4 }}
  template:
    metadata:
      labels:
        {{- include "pmu-exporter.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | trunc 16 | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "pmu-exporter.name" . }}
      enableServiceLinks: false
      {{- range $key, $value := pick .Values "hostNetwork" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}{{ dict $key $value | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: pmu-exporter
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --web.listen-address=:{{ .Values.port }}
            - --config.file=/etc/pmu_exporter/config/config.yaml
            - --path.cgroupfs=/host/cgroup
            {{- if .Values.webConfigSecret }}
            - --web.config.file=/etc/pmu_exporter/web/web.yaml
            {{- end }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          env:
            - name: PMU_EXPORTER_NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - name: metrics
              containerPort: {{ .Values.port }}
          livenessProbe:
            {{- include "pmu-exporter.probe" (dict "secured" .Values.webConfigSecret "path" "/-/healthy") | nindent 12 }}
            failureThreshold: 6
          readinessProbe:
            {{- include "pmu-exporter.probe" (dict "secured" .Values.webConfigSecret "path" "/-/ready") | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: cgroup
              mountPath: /host/cgroup
              readOnly: true
              {{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
              recursiveReadOnly: IfPossible
              {{- end }}
            - name: config
              mountPath: /etc/pmu_exporter/config
              readOnly: true
            {{- if .Values.webConfigSecret }}
            - name: web
              mountPath: /etc/pmu_exporter/web
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: cgroup
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: config
          configMap:
            name: {{ include "pmu-exporter.name" . }}
        {{- with .Values.webConfigSecret }}
        - name: web
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
