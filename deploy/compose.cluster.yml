# A Redis Cluster of three primaries, each with a replica, in place of the single server:
#   docker compose -f docker-compose.yml -f deploy/compose.cluster.yml up --build --wait
name: femhundre-cluster

x-service: &service
  environment:
    # Docker's DNS answers this name with the nodes that are running.
    FEMHUNDRE_REDIS: redis+cluster://nodes:6379
    # Each primary has one replica, so its games pause while either of the two is away. With 0, and
    # FEMHUNDRE_ACCEPT_DATA_LOSS=true, they play on, and a failover may lose their last moves.
    FEMHUNDRE_WAIT_REPLICAS: ${FEMHUNDRE_WAIT_REPLICAS:-1}
  networks: [default, store]
  depends_on:
    form-cluster: { condition: service_completed_successfully }

services:
  # Nodes remember each other by address, so their addresses must stay the same after `down`.
  redis:
    command: &command >
      redis-server --appendonly yes --appendfsync always --save "" --maxmemory-policy noeviction
      --cluster-enabled yes --cluster-node-timeout 3000 --cluster-require-full-coverage no
      --repl-diskless-sync-delay 0
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.11" }

  redis-2: &node
    extends: { file: docker-compose.yml, service: redis }
    # The first node builds the image.
    build: !reset null
    command: *command
    volumes: ["games-2:/data"]
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.12" }

  redis-3:
    <<: *node
    volumes: ["games-3:/data"]
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.13" }

  redis-4:
    <<: *node
    volumes: ["games-4:/data"]
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.14" }

  redis-5:
    <<: *node
    volumes: ["games-5:/data"]
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.15" }

  redis-6:
    <<: *node
    volumes: ["games-6:/data"]
    networks:
      store: { aliases: [nodes], ipv4_address: "${FEMHUNDRE_CLUSTER_NET:-172.29.50}.16" }

  form-cluster:
    image: redis:8.8
    # Root with this one capability can read the script, even in a clone made under umask 077.
    cap_drop: [ALL]
    cap_add: [DAC_OVERRIDE]
    entrypoint: [sh, /form-cluster.sh, redis, redis-2, redis-3, redis-4, redis-5, redis-6]
    volumes: ["./deploy/form-cluster.sh:/form-cluster.sh:ro,z"]
    networks: [store]
    depends_on:
      redis: &healthy { condition: service_healthy }
      redis-2: *healthy
      redis-3: *healthy
      redis-4: *healthy
      redis-5: *healthy
      redis-6: *healthy

  game: *service
  scoring: *service
  lobby: *service

networks:
  store:
    internal: true
    ipam:
      config:
        - subnet: ${FEMHUNDRE_CLUSTER_NET:-172.29.50}.0/24
          ip_range: ${FEMHUNDRE_CLUSTER_NET:-172.29.50}.128/25

volumes:
  games-2:
  games-3:
  games-4:
  games-5:
  games-6:
