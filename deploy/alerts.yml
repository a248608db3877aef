# Prometheus alerting rules. See docs/hosting/monitoring.md.
groups:
  - name: femhundre
    rules:
      - alert: FemhundreRedisDown
        expr: femhundre_store_up == 0
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "Redis does not answer this replica." }

      - alert: FemhundreServiceDown
        expr: max by (service) (femhundre_replicas and on (instance) femhundre_store_up == 1) == 0
        for: 30s
        labels: { severity: critical }
        annotations: { summary: "No replica of this service is alive." }

      - alert: FemhundreNothingScraped
        expr: absent(femhundre_store_up)
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "No replica reports metrics." }

      - alert: FemhundreNotDurable
        expr: femhundre_store_durable == 0
        labels: { severity: warning }
        annotations: { summary: "Redis is set up to lose moves. femhundre status says how." }

      # A counter first appears with the value 1, which `increase` alone would miss.
      - alert: FemhundreFaults
        expr: |
          increase(femhundre_calls_total{reason=~"INTERNAL_ERROR|GAME_UNREADABLE"}[5m]) > 0
          or (femhundre_calls_total{reason=~"INTERNAL_ERROR|GAME_UNREADABLE"} unless femhundre_calls_total offset 5m)
        labels: { severity: warning }
        annotations: { summary: "A call met a fault or a damaged game. See the log." }

      - alert: FemhundreCallsRefused
        expr: sum by (reason) (rate(femhundre_calls_total{reason=~"STORE_UNAVAILABLE|OVERLOADED"}[1m])) > 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Calls keep failing for want of Redis or of replicas." }

      - alert: FemhundreSlowMoves
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(femhundre_call_seconds_bucket{method=~"MakeMoves|Play.moves"}[5m])))
          > 0.25
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Moves are slow. Add game replicas if they are busy, else look at Redis's disk." }

      - alert: FemhundreConflicts
        expr: |
          sum(rate(femhundre_conflicts_total[5m]))
          > 0.1 * (sum(rate(femhundre_calls_total{method=~"MakeMoves|Play.moves"}[5m])) > 0)
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Games are not sticking to one replica." }

      - alert: FemhundreScoringBehind
        expr: sum(femhundre_projection_lag) > sum(femhundre_projection_lag offset 1m)
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Scoring keeps falling further behind." }

      - alert: FemhundreStreamsNearLimit
        expr: femhundre_open_streams > 0.9 * femhundre_max_streams
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "This replica is near MAX_STREAMS." }

      - alert: FemhundreArchiveDown
        expr: femhundre_archive_up == 0 and femhundre_archive_configured == 1
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "The archive does not answer this game replica." }

      - alert: FemhundreArchiveStalled
        expr: femhundre_archive_overdue_seconds > femhundre_archive_overdue_seconds offset 1m
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Ended games are not moving to the archive." }

      - alert: FemhundreRedisNearlyFull
        expr: max(femhundre_redis_memory_used_ratio) > 0.8
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "Redis is running out of memory. femhundre archive makes room." }

      - alert: FemhundreDiskNearlyFull
        expr: max by (holds) (femhundre_disk_used_ratio) > 0.9
        for: 1m
        labels: { severity: warning }
        annotations: { summary: "This disk is running out of room." }

      - alert: FemhundreConnectionsRefused
        expr: |
          increase(femhundre_refused_connections_total{cause="full"}[5m]) > 0
          or (femhundre_refused_connections_total{cause="full"} unless femhundre_refused_connections_total offset 5m)
        labels: { severity: warning }
        annotations: { summary: "This gateway has run out of open files." }

      - alert: FemhundreClockSkew
        expr: abs(femhundre_clock_skew_seconds) >= 2
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "This machine's clock and Redis's disagree. Set the one that is wrong." }

      - alert: FemhundreGatewayFailing
        expr: |
          sum by (instance) (rate(femhundre_gateway_calls_total{code=~"unavailable|internal|unknown"}[1m]))
          > 0.1 * sum by (instance) (rate(femhundre_gateway_calls_total[1m]))
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "Over a tenth of this gateway's calls fail." }
