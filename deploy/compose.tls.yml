# TLS on both public ports. Name the PEM files by absolute path:
#   FEMHUNDRE_TLS_CERT=... FEMHUNDRE_TLS_KEY=... docker compose -f docker-compose.yml -f deploy/compose.tls.yml up --build --wait
services:
  gateway: &public
    environment:
      # A browser has already checked the name against the certificate.
      FEMHUNDRE_ALLOWED_HOSTS: "*"
      FEMHUNDRE_PUBLIC_URL: ${FEMHUNDRE_PUBLIC_URL:-${FEMHUNDRE_LAN_ADDRESS:+https://${FEMHUNDRE_LAN_ADDRESS}:${FEMHUNDRE_WEB_PORT:-8080}}}
  game: *public
  scoring: *public
  lobby: *public

  edge:
    environment: { TLS: "on" }
    # HAProxy reads the key as root, whoever owns it, and then drops its privileges.
    user: root
    cap_add: [DAC_OVERRIDE, SETGID, SETUID, KILL]
    volumes:
      - type: bind
        source: ${FEMHUNDRE_TLS_CERT:?name the certificate's PEM file}
        target: /run/tls/edge.pem
        read_only: true
      - type: bind
        source: ${FEMHUNDRE_TLS_KEY:?name the key's PEM file}
        target: /run/tls/edge.pem.key
        read_only: true
