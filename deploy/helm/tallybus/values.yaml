# Required. Built from deploy/Dockerfile and pushed to your registry.
image: ""
imagePullSecrets: []

# Required. A Secret whose keys are settings: TALLYBUS_NATS_URL, TALLYBUS_DATABASE_URL,
# TALLYBUS_REDIS_URL, TALLYBUS_SECRET_KEY and any others. The chart service gets only the first.
secret: ""

# Settings for every service and the migration.
env: {}

# A Secret of files, such as certificates or NATS credentials, mounted at /etc/tallybus.
filesSecret: ""

# Prometheus metrics on port 9464 of each pod.
metrics: true

# Should be well above TALLYBUS_DRAIN_SECONDS.
terminationGracePeriodSeconds: 30

# A service also takes `env`, `secret` (settings of its own, such as its NATS user), `nodeSelector`,
# `tolerations` and `podAnnotations`.
services:
  gateway:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 256Mi } }
  supervisor:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 256Mi } }
    scaling: { stream: TALLYBUS_RUNS, jobsPerReplica: 200, maxReplicas: 10 }
  sql-tool:
    replicas: 2
    resources: { requests: { cpu: 250m, memory: 256Mi } }
  chart:
    replicas: 1
    resources: { requests: { cpu: 100m, memory: 192Mi } }
  rag:
    replicas: 1
    resources: { requests: { cpu: 250m, memory: 1Gi } }
    scaling: { stream: TALLYBUS_INGESTION, jobsPerReplica: 20, maxReplicas: 4 }
  mcp-broker:
    replicas: 1
    resources: { requests: { cpu: 100m, memory: 256Mi } }

keda:
  # NATS's monitoring address, as host:port. With it, KEDA scales the services that have `scaling`,
  # from `replicas` up, on the jobs that wait or are in hand.
  # NATS's own chart exposes that port only on its headless Service: nats-headless.nats.svc:8222.
  natsMonitor: ""
  natsAccount: $G

ingress:
  # With a host, the gateway gets an Ingress.
  host: ""
  # With another path, such as /bi, also end TALLYBUS_PUBLIC_URL with it.
  path: /
  className: ""
  tlsSecret: ""
  annotations: {}
