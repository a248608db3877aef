"""Notices when calls queue up inside gRPC, where no count of ours can see them.

gRPC hands over about one call for each turn of the event loop, and does not say how long it has waited.
So now and then this replica calls itself, and that call is a time stamp in the queue: whatever comes
out before it has waited at least as long.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from time import monotonic

import grpc

_CALLS_BETWEEN_STAMPS = 200
_SECONDS_BETWEEN_STAMPS = 0.1
# Fewer calls than this ahead of a stamp are a stall of the process, which refusing them would not cure.
_SHORTEST_QUEUE = 20


class Backlog:
    def __init__(self, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._channel: grpc.aio.Channel | None = None
        self._stamp: asyncio.Task[None] | None = None
        self._stamped_at = 0.0
        self._calls = 0

    def has_waited_too_long(self) -> bool:
        """Asked once for each call as it comes out of the queue.

        After each stamp, calls are served for the longest wait and then refused up to that stamp. So some
        work gets done under any load.
        """
        self._calls += 1
        if self._calls < _SHORTEST_QUEUE:
            return False
        age = monotonic() - self._stamped_at
        if self._stamp is not None:
            return age > self._longest_wait
        is_due = self._calls >= _CALLS_BETWEEN_STAMPS or age > self._longest_wait
        if is_due and age > _SECONDS_BETWEEN_STAMPS and self._channel is not None:
            self._calls, self._stamped_at = 0, monotonic()
            self._stamp = asyncio.create_task(self._pass_through(self._channel))
        return False

    async def _pass_through(self, channel: grpc.aio.Channel) -> None:
        # Health has a queue of its own, and an unknown method shares that of the services.
        stamp: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(
            "/femhundre.Backlog/Stamp"
        )
        try:
            with suppress(grpc.aio.BaseError, grpc.aio.AioRpcError):
                await stamp(b"", timeout=30)
        finally:
            self._stamp = None

    @asynccontextmanager
    async def measured_through(self, socket: Path) -> AsyncIterator[None]:
        """`socket` is one that this replica's own server listens on."""
        async with grpc.aio.insecure_channel(f"unix:{socket}", [("grpc.enable_http_proxy", 0)]) as channel:
            self._channel = channel
            try:
                yield
            finally:
                self._channel = None
