{{- range $name, $own := .Values.services }}
{{- if and $.Values.keda.natsMonitor $own.scaling }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "tallybus.metadata" (dict "root" $ "name" $name) | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $.Release.Name }}-{{ $name }} }
  # Never to zero: a supervisor also sweeps for stranded runs, and rag also answers searches.
  minReplicaCount: {{ $own.replicas }}
  maxReplicaCount: {{ $own.scaling.maxReplicas }}
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: {{ quote $.Values.keda.natsMonitor }}
        account: {{ quote $.Values.keda.natsAccount }}
        stream: {{ $own.scaling.stream }}
        consumer: workers
        lagThreshold: {{ quote $own.scaling.jobsPerReplica }}
{{- end }}
{{- end }}
