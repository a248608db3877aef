"""The Prometheus metrics. No label holds a player's text, a game's id or a card."""

from collections.abc import Iterator
from contextlib import contextmanager

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.metrics import MetricWrapperBase

from femhundre_services.store.errors import OperatorError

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
ARCHIVE_UP = Gauge("femhundre_archive_up", "1 while the archive answers this game replica")
ARCHIVED_GAMES = Gauge("femhundre_archived_games", "Games that have moved to the archive")
ARCHIVE_BACKLOG = Gauge("femhundre_archive_backlog", "Ended games that have yet to move to the archive")
ARCHIVE_OVERDUE = Gauge(
    "femhundre_archive_overdue_seconds", "For how long the next game to move has been due"
)
QUEUE_WAIT = Histogram(
    "femhundre_queue_wait_seconds",
    "Time from queueing to being matched",
    buckets=(1, 2, 5, 10, 20, 30, 60, 120, 300),
)
NOTIFICATIONS = Counter("femhundre_notifications", "Posts to push services, by outcome", ["outcome"])
REDIS_MEMORY_USED = Gauge(
    "femhundre_redis_memory_used_ratio", "The share of its memory that the fullest Redis primary has used"
)
DISK_USED = Gauge("femhundre_disk_used_ratio", "The share that is used of the disk that holds", ["holds"])
REFUSED_CONNECTIONS = Counter(
    "femhundre_refused_connections", "Web connections closed for want of open files or patience", ["cause"]
)
CLOCK_SKEW = Gauge("femhundre_clock_skew_seconds", "By how much this machine's clock is ahead of Redis's")
STORE_DURABLE = Gauge(
    "femhundre_store_durable", "1 if Redis was set up to lose no move when this replica started"
)
REPLICAS = Gauge("femhundre_replicas", "Replicas that are alive, as this one sees it", ["service"])
MAX_STREAMS = Gauge("femhundre_max_streams", "The most streams that this replica takes")
ARCHIVE_CONFIGURED = Gauge(
    "femhundre_archive_configured", "1 on a game replica, which reports on the archive"
)
GATEWAY_REQUESTS = Counter("femhundre_gateway_requests", "HTTP requests, by status", ["route", "status"])
GATEWAY_CALLS = Counter(
    "femhundre_gateway_calls", "Calls that have ended, by outcome", ["transport", "method", "code"]
)
GATEWAY_CALL_SECONDS = Histogram(
    "femhundre_gateway_call_seconds",
    "Time to answer a unary call",
    ["transport"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 5),
)
GATEWAY_STREAMS = Gauge("femhundre_gateway_open_streams", "Streams open through this gateway", ["transport"])
GATEWAY_SOCKETS = Gauge("femhundre_gateway_open_sockets", "WebSockets open on this gateway")


@contextmanager
def serving(host: str, port: int) -> Iterator[None]:
    """Serve the metrics from threads, so that they can be read while the event loop is busy."""
    try:
        server, _ = prometheus_client.start_http_server(port, host)
    except OSError as error:
        raise OperatorError(f"Cannot serve metrics on {host} port {port}: {error.strerror}") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()


def keep_only_the_gateways() -> None:
    """In a process with no service, the others would read 0, as if Redis were down."""
    for name, metric in globals().items():
        if isinstance(metric, MetricWrapperBase) and not name.startswith(("GATEWAY_", "REFUSED_CONNECTIONS")):
            prometheus_client.REGISTRY.unregister(metric)
