{{/* Each takes a dict of `root`, the component's `name`, and its values as `own`. */}}

{{- define "tallybus.labels" -}}
app.kubernetes.io/name: tallybus
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "tallybus.metadata" -}}
name: {{ .root.Release.Name }}-{{ .name }}
labels: {{- include "tallybus.labels" . | nindent 2 }}
{{- end }}

{{- define "tallybus.pod" -}}
# A Service named tallybus would otherwise set TALLYBUS_PORT to a URL.
enableServiceLinks: false
automountServiceAccountToken: false
imagePullSecrets: {{ toJson .root.Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
volumes:
  - { name: tmp, emptyDir: {} }
  {{- with .root.Values.filesSecret }}
  - { name: files, secret: { secretName: {{ quote . }} } }
  {{- end }}
{{- end }}

{{- define "tallybus.container" -}}
{{- $values := .root.Values -}}
name: {{ .name }}
image: {{ quote $values.image }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  {{- if $values.filesSecret }}
  - { name: files, mountPath: /etc/tallybus, readOnly: true }
  {{- end }}
envFrom:
  {{- if ne .name "chart" }}
  - secretRef: { name: {{ quote $values.secret }} }
  {{- end }}
  {{- with .own.secret }}
  - secretRef: { name: {{ quote . }} }
  {{- end }}
env:
  {{- if and (eq .name "chart") (not .own.secret) }}
  - name: TALLYBUS_NATS_URL
    valueFrom: { secretKeyRef: { name: {{ quote $values.secret }}, key: TALLYBUS_NATS_URL } }
  {{- end }}
  {{- $env := dict "TALLYBUS_HEALTH_HOST" "0.0.0.0" }}
  {{- if $values.metrics }}
  {{- $_ := set $env "OTEL_METRICS_EXPORTER" "prometheus" }}
  {{- $_ := set $env "OTEL_EXPORTER_PROMETHEUS_HOST" "0.0.0.0" }}
  {{- end }}
  {{- range $key, $value := mergeOverwrite $env $values.env (default dict .own.env) }}
  {{- /* As text, a million would be 1e+06. */}}
  - { name: {{ $key }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }} }
  {{- end }}
{{- end }}
