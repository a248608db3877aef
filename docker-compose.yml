# `docker compose up --build --wait`, then open http://127.0.0.1:8080. See docs/hosting/operations.md.
name: femhundre

x-container: &container
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-checks: &checks
  interval: 5s
  # Starting Python takes seconds on a small machine that is busy.
  timeout: 30s
  retries: 3
  start_period: 1m

# The services refuse a store with another number, so HAProxy always routes by the store's own.
x-partitions: &partitions
  FEMHUNDRE_PARTITIONS: ${FEMHUNDRE_PARTITIONS:-32}

x-environment: &environment
  <<: *partitions
  FEMHUNDRE_HOST: 0.0.0.0
  FEMHUNDRE_METRICS_PORT: 9090
  # No service publishes a port, so only HAProxy and the gateway can set a caller's address.
  FEMHUNDRE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  FEMHUNDRE_PUBLIC_URL: ${FEMHUNDRE_PUBLIC_URL:-${FEMHUNDRE_LAN_ADDRESS:+http://${FEMHUNDRE_LAN_ADDRESS}:${FEMHUNDRE_WEB_PORT:-8080}}}
  # TLS ends at the edge, whatever .env says.
  FEMHUNDRE_TLS_CERT: ""
  FEMHUNDRE_TLS_KEY: ""

x-femhundre: &femhundre
  <<: *container
  image: ${COMPOSE_PROJECT_NAME:-femhundre}:local
  pull_policy: never
  tmpfs: [/tmp]
  ulimits: { nofile: 16384 }
  # Any other FEMHUNDRE_* setting goes in this file.
  env_file: [{ path: .env, required: false }]

x-service: &service
  <<: *femhundre
  environment:
    <<: *environment
    FEMHUNDRE_REDIS: redis://redis:6379
    FEMHUNDRE_ARCHIVE: ${FEMHUNDRE_ARCHIVE:-sqlite:////archive/archive.sqlite}
    FEMHUNDRE_PORT: 50051
  volumes: ["archive:/archive", "journal-copies:/journal-copies"]
  depends_on:
    redis: { condition: service_healthy }
  healthcheck:
    <<: *checks
    test:
      - CMD
      - python
      - -c
      - |
        import grpc
        from grpc_health.v1 import health_pb2 as health, health_pb2_grpc as stubs
        stub = stubs.HealthStub(grpc.insecure_channel("127.0.0.1:50051", [("grpc.enable_http_proxy", 0)]))
        assert stub.Check(health.HealthCheckRequest(), timeout=3).status == health.HealthCheckResponse.SERVING

services:
  redis:
    <<: *container
    build: { context: ., dockerfile: deploy/redis.Dockerfile }
    # Not named after the project, so that a trial restore uses this image and leaves none behind.
    image: femhundre:redis
    pull_policy: never
    user: "999:999"
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    volumes: ["games:/data", "journal-copies:/journal-copies"]
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "redis-cli ping | grep -qx PONG"]
      interval: 2s

  game:
    <<: *service
    # The other services run the image that this one builds.
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        # Each of these variables turns tracing on.
        EXTRAS: >-
          ${OTEL_EXPORTER_OTLP_ENDPOINT:+tracing} ${OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:+tracing}
          ${OTEL_TRACES_EXPORTER:+tracing}
    # Browsers at a table connect to this replica's own gateway, so that their moves never cross gRPC.
    command: [serve, game, --gateway-port, "8080", --server, "edge:50052"]

  scoring:
    <<: *service
    command: [serve, scoring]

  lobby:
    <<: *service
    command: [serve, lobby]

  gateway:
    <<: *femhundre
    command: [serve, gateway, --server, "edge:50052", --port, "8080"]
    environment: *environment
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/... 200' <&3"]

  edge:
    <<: *container
    build: { context: deploy, dockerfile: edge.Dockerfile }
    image: ${COMPOSE_PROJECT_NAME:-femhundre}:edge
    pull_policy: never
    environment: *partitions
    ports:
      - ${FEMHUNDRE_LAN_ADDRESS:-127.0.0.1}:${FEMHUNDRE_PORT:-50051}:50051
      - ${FEMHUNDRE_LAN_ADDRESS:-127.0.0.1}:${FEMHUNDRE_WEB_PORT:-8080}:8080
    ulimits: { nofile: 16384 }
    # The image's default stop signal waits for open streams to close, and a watch never does.
    stop_signal: SIGTERM
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8404 && printf 'GET /ready HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/... 200' <&3"]
      interval: 2s

volumes:
  archive:
  games:
  journal-copies:
