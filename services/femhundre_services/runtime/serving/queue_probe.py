"""Notices when calls queue up inside gRPC, where no count of ours can see them.

gRPC hands over about one call for each turn of the event loop, and does not say how long it has waited.
So now and then this replica sends itself a probe through the same queue. Any call that comes out before
the probe has waited at least as long as the probe.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from time import monotonic

import grpc

_CALLS_BETWEEN_PROBES = 200
_SECONDS_BETWEEN_PROBES = 0.1
# With fewer calls than this ahead of a probe, the process has stalled, and refusing them would not help.
_SHORTEST_QUEUE = 20


class QueueProbe:
    def __init__(self, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._channel: grpc.aio.Channel | None = None
        self._probe: asyncio.Task[None] | None = None
        self._probe_sent_at = 0.0
        self._calls = 0

    def has_waited_too_long(self) -> bool:
        """Asked once for each call as it comes out of the queue.

        Calls are served until the probe has waited for `longest_wait`. Those that are still ahead of it are
        then refused. So some work gets done under any load.
        """
        self._calls += 1
        if self._calls < _SHORTEST_QUEUE:
            return False
        age = monotonic() - self._probe_sent_at
        if self._probe is not None:
            return age > self._longest_wait
        is_due = self._calls >= _CALLS_BETWEEN_PROBES or age > self._longest_wait
        if is_due and age > _SECONDS_BETWEEN_PROBES and self._channel is not None:
            self._calls, self._probe_sent_at = 0, monotonic()
            self._probe = asyncio.create_task(self._send_probe(self._channel))
        return False

    async def _send_probe(self, channel: grpc.aio.Channel) -> None:
        # An unknown method waits in the services' queue. A health check would not: it has its own.
        probe: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/femhundre.Probe/Wait")
        try:
            with suppress(grpc.aio.BaseError, grpc.aio.AioRpcError):
                await probe(b"", timeout=30)
        finally:
            self._probe = None

    @asynccontextmanager
    async def measured_through(self, socket: Path) -> AsyncIterator[None]:
        """`socket` is one that this replica's own server listens on."""
        async with grpc.aio.insecure_channel(f"unix:{socket}", [("grpc.enable_http_proxy", 0)]) as channel:
            self._channel = channel
            try:
                yield
            finally:
                self._channel = None
