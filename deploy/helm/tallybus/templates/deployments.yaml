{{- range $name, $own := .Values.services }}
{{- $it := dict "root" $ "name" $name "own" $own }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tallybus.metadata" $it | nindent 2 }}
spec:
  {{- if not (and $.Values.keda.natsMonitor $own.scaling) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: {{- include "tallybus.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tallybus.labels" $it | nindent 8 }}
      {{- $scrape := dict "prometheus.io/scrape" (toString $.Values.metrics) "prometheus.io/port" "9464" }}
      annotations: {{ mergeOverwrite $scrape (default dict $own.podAnnotations) | toJson }}
    spec:
      {{- include "tallybus.pod" $it | nindent 6 }}
      terminationGracePeriodSeconds: {{ $.Values.terminationGracePeriodSeconds }}
      nodeSelector: {{ default dict $own.nodeSelector | toJson }}
      tolerations: {{ default list $own.tolerations | toJson }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tallybus.labels" $it | nindent 14 }}
      containers:
        - {{ include "tallybus.container" $it | indent 10 | trim }}
          args: [serve, {{ $name }}]
          resources: {{ default dict $own.resources | toJson }}
          ports:
            - { name: health, containerPort: 6040 }
            {{- if $.Values.metrics }}
            - { name: metrics, containerPort: 9464 }
            {{- end }}
            {{- if eq $name "gateway" }}
            - { name: http, containerPort: 6039 }
          lifecycle:
            # Requests still arrive until every node has heard that this pod is leaving.
            preStop: { exec: { command: [sleep, "5"] } }
            {{- end }}
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            periodSeconds: 5
            timeoutSeconds: 3
{{- end }}
