# PostgreSQL as the archive, in place of the SQLite file. See docs/hosting/archive.md.
#   docker compose -f docker-compose.yml -f deploy/compose.postgres.yml up --build --wait

x-service: &service
  environment:
    FEMHUNDRE_ARCHIVE: postgresql://femhundre@postgres/femhundre
    # No port is published. To choose a password, set it in .env before the first start.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-femhundre}
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    user: "999:999"
    read_only: true
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }
    environment:
      POSTGRES_USER: femhundre
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, femhundre]
      interval: 2s
      timeout: 30s
      start_period: 1m

  game: *service
  scoring: *service
  lobby: *service

volumes:
  postgres:
