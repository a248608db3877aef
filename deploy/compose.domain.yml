# On the internet, with certificates that Caddy gets and renews by itself. See docs/hosting/going-public.md.
#   FEMHUNDRE_DOMAIN=kort.example.org docker compose -f docker-compose.yml -f deploy/compose.domain.yml up --build --wait

x-public: &public
  environment:
    # On the internet, a new club starts closed. FEMHUNDRE_ACCESS=open in .env opens it.
    FEMHUNDRE_NEW_STORE_ACCESS: members
    FEMHUNDRE_PUBLIC_URL: https://${FEMHUNDRE_DOMAIN:?name the server, as in FEMHUNDRE_DOMAIN=kort.example.org}

services:
  caddy:
    build: { context: deploy, dockerfile: caddy.Dockerfile }
    image: ${COMPOSE_PROJECT_NAME:-femhundre}:caddy
    pull_policy: never
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }
    ulimits: { nofile: 16384 }
    environment:
      FEMHUNDRE_DOMAIN: ${FEMHUNDRE_DOMAIN}
    # Caddy would take a URL or a list for its address, and every link that the server makes would then be wrong.
    command:
      - sh
      - -c
      - |
        case $$FEMHUNDRE_DOMAIN in *[/:,\ ]*)
          echo "FEMHUNDRE_DOMAIN must be one bare name, such as kort.example.org, with no https://, port or slash" >&2
          exit 1
        esac
        exec caddy run --config /etc/caddy/Caddyfile
    # IPv4 only. Docker relays IPv6 to this network through a proxy, and all those callers would share one address.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes: ["certificates:/data"]
    depends_on:
      edge: { condition: service_healthy }
    healthcheck:
      # This passes only once Caddy has a certificate, so `up --wait` fails if it cannot get one.
      test: [CMD, curl, -fsSk, --noproxy, "*", --connect-to, "::127.0.0.1:", "https://${FEMHUNDRE_DOMAIN}/healthz"]
      interval: 5s
      timeout: 30s
      start_period: 2m

  edge:
    ports: !reset []

  game: *public
  scoring: *public
  lobby: *public
  gateway: *public

volumes:
  certificates:
