# deploy/make-env && docker compose up --build --wait
# See docs/deployment.md.
name: tallybus

x-telemetry: &telemetry
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://jaeger:4318/v1/traces
  OTEL_METRICS_EXPORTER: prometheus
  OTEL_EXPORTER_PROMETHEUS_HOST: 0.0.0.0

x-store: &store
  TALLYBUS_DATABASE_URL: mysql://tallybus:${MYSQL_PASSWORD:?run deploy/make-env}@mysql:3306/tallybus?allowPublicKeyRetrieval=true
  TALLYBUS_SECRET_KEY: ${TALLYBUS_SECRET_KEY:?run deploy/make-env}
  TALLYBUS_FALLBACK_SECRET_KEY: ${TALLYBUS_FALLBACK_SECRET_KEY:-}

x-redis: &redis
  TALLYBUS_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/make-env}@redis:6379

x-container: &container
  image: tallybus:local
  pull_policy: never
  # Your own settings, for every service.
  env_file: [{ path: .env.settings, required: false }]
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *container
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate: { condition: service_completed_successfully }

services:
  proxy:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:${TALLYBUS_PORT:-6039}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      gateway: { condition: service_healthy }

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: [*telemetry, *store, *redis]
      TALLYBUS_NATS_URL: nats://gateway:${NATS_GATEWAY_PASSWORD}@nats:4222
      TALLYBUS_TRUSTED_PROXIES: uniquelocal
      TALLYBUS_TRACE_URL: http://127.0.0.1:${JAEGER_PORT:-16686}/trace/{traceId}

  supervisor:
    <<: *service
    command: [serve, supervisor]
    environment:
      <<: [*telemetry, *store]
      TALLYBUS_NATS_URL: nats://supervisor:${NATS_SUPERVISOR_PASSWORD}@nats:4222

  sql-tool:
    <<: *service
    command: [serve, sql-tool]
    environment:
      <<: [*telemetry, *store]
      TALLYBUS_NATS_URL: nats://sql-tool:${NATS_SQL_TOOL_PASSWORD}@nats:4222

  chart:
    <<: *service
    command: [serve, chart]
    environment:
      <<: *telemetry
      TALLYBUS_NATS_URL: nats://chart:${NATS_CHART_PASSWORD}@nats:4222

  rag:
    <<: *service
    command: [serve, rag]
    # Search indexes lie in /tmp and can be large, so it is on disk here.
    tmpfs: []
    volumes: [/tmp]
    environment:
      <<: [*telemetry, *store]
      TALLYBUS_NATS_URL: nats://rag:${NATS_RAG_PASSWORD}@nats:4222

  mcp-broker:
    <<: *service
    command: [serve, mcp-broker]
    environment:
      <<: [*telemetry, *store]
      TALLYBUS_NATS_URL: nats://mcp-broker:${NATS_MCP_BROKER_PASSWORD}@nats:4222

  # Builds the image that the services share, and ends once the database is ready for them.
  migrate:
    <<: *container
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [migrate, --demo]
    healthcheck: { disable: true }
    environment:
      <<: [*store, *redis]
      # The demo is a database with an account of its own, which only root can create.
      TALLYBUS_DATABASE_URL: mysql://root:${MYSQL_ROOT_PASSWORD}@mysql:3306/tallybus?allowPublicKeyRetrieval=true
      TALLYBUS_NATS_URL: nats://admin:${NATS_ADMIN_PASSWORD}@nats:4222
      TALLYBUS_ADMIN_PASSWORD: ${TALLYBUS_ADMIN_PASSWORD:?run deploy/make-env}
    depends_on:
      nats: { condition: service_healthy }
      mysql: { condition: service_healthy }
      redis: { condition: service_healthy }

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--config, /etc/tallybus/server.conf]
    environment:
      NATS_ADMIN_PASSWORD: ${NATS_ADMIN_PASSWORD:?run deploy/make-env}
      NATS_GATEWAY_PASSWORD: ${NATS_GATEWAY_PASSWORD:?run deploy/make-env}
      NATS_SUPERVISOR_PASSWORD: ${NATS_SUPERVISOR_PASSWORD:?run deploy/make-env}
      NATS_SQL_TOOL_PASSWORD: ${NATS_SQL_TOOL_PASSWORD:?run deploy/make-env}
      NATS_CHART_PASSWORD: ${NATS_CHART_PASSWORD:?run deploy/make-env}
      NATS_RAG_PASSWORD: ${NATS_RAG_PASSWORD:?run deploy/make-env}
      NATS_MCP_BROKER_PASSWORD: ${NATS_MCP_BROKER_PASSWORD:?run deploy/make-env}
    volumes: ["./deploy/nats:/etc/tallybus:ro", "nats:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 60s

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--max-connections=500, --max-allowed-packet=256M]
    environment:
      MYSQL_DATABASE: tallybus
      MYSQL_USER: tallybus
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?run deploy/make-env}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?run deploy/make-env}
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      # Over TCP, on which the server does not listen while it sets itself up.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 180s

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [--requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

  jaeger:
    image: jaegertracing/jaeger:2.11.0
    restart: unless-stopped
    ports: ["127.0.0.1:${JAEGER_PORT:-16686}:16686"]

volumes:
  mysql:
  nats:
  redis:
