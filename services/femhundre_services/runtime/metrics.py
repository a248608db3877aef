"""The Prometheus metrics. No label holds a player's text, a game's id or a card."""

from prometheus_client import Counter, Gauge, Histogram

CALLS = Counter("femhundre_calls", "Calls and moves on streams, by outcome", ["method", "reason"])
CALL_SECONDS = Histogram(
    "femhundre_call_seconds",
    "Time to answer a unary call or a move on a stream",
    ["method"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
CONFLICTS = Counter("femhundre_conflicts", "Appends that lost to another writer and were decided again")
OPEN_STREAMS = Gauge("femhundre_open_streams", "Streams open on this replica")
STORE_UP = Gauge("femhundre_store_up", "1 while Redis answers this replica")
LIVE_GAMES = Gauge("femhundre_live_games", "Games in the store that have not ended")
PROJECTION_LAG = Gauge("femhundre_projection_lag", "Games and results that scoring has yet to read")
QUEUE_WAIT = Histogram(
    "femhundre_queue_wait_seconds",
    "Time from queueing to being matched",
    buckets=(1, 2, 5, 10, 20, 30, 60, 120, 300),
)
