"""Group commit: requests that arrive while Redis is busy share its next round trip."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_LARGEST_BATCH = 256
_ENOUGH = 24
_MOST_LINGERS = 4


class Batcher(Generic[Request, Reply]):
    """Sends one batch at a time, and a lone request at once.

    After a batch of several, which shows that more are on their way, it waits `linger` seconds for them,
    and does so up to three times more while they keep coming and are still few.
    """

    def __init__(
        self, send: Callable[[list[Request]], Awaitable[Sequence[Reply]]], *, linger: float = 0
    ) -> None:
        self._send = send
        self._linger = linger
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._sender: asyncio.Task[None] | None = None
        self._early: list[asyncio.Future[None]] = []

    async def last_call(self) -> None:
        """Return just before the next batch leaves, which is at once if none is under way.

        Requests that are prepared back to back find the processor's caches warm, and leave no later for it.
        """
        if self._sender is not None:
            self._early.append(called := asyncio.get_running_loop().create_future())
            await called

    def submit(self, request: Request) -> asyncio.Future[Reply]:
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._sender is None:
            self._sender = asyncio.create_task(self._send_all())
        return reply

    async def _send_all(self) -> None:
        try:
            while self._waiting or self._early:
                await self._call_the_early()
                batch = [item for item in self._waiting[:_LARGEST_BATCH] if not item[1].done()]
                del self._waiting[:_LARGEST_BATCH]
                if batch:
                    await self._send_batch(batch)
                if self._linger and len(batch) + self._gathered() > 1:
                    await self._gather()
        finally:
            self._sender = None

    def _gathered(self) -> int:
        return len(self._waiting) + len(self._early)

    async def _gather(self) -> None:
        before = -1
        for _ in range(_MOST_LINGERS):
            if not before < self._gathered() < _ENOUGH:
                return
            before = self._gathered()
            await asyncio.sleep(self._linger)

    async def _call_the_early(self) -> None:
        if self._early:
            early, self._early = self._early, []
            for called in early:
                if not called.done():
                    called.set_result(None)
            await asyncio.sleep(0)

    async def _send_batch(self, batch: list[tuple[Request, asyncio.Future[Reply]]]) -> None:
        try:
            replies = await self._send([request for request, _ in batch])
        except Exception as error:
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        else:
            for (_, future), reply in zip(batch, replies, strict=True):
                if not future.done():
                    future.set_result(reply)
