"""Tells whether games are being played anywhere on the store, since all replicas share its Redis."""

import asyncio
from contextlib import suppress
from time import monotonic

from femhundre_services.runtime.background import stop_tasks
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import WAKE_CHANNEL
from femhundre_services.store.wakeups import Wakeups

_LISTEN_SECONDS = 10
_SECONDS_BETWEEN_SAMPLES = 2
_PLAY_LASTS_SECONDS = 5


class PlayProbe:
    """Listens only when asked, and only until the next move: a subscription costs something for each."""

    def __init__(self, store: Store) -> None:
        self._moves = Wakeups(store, WAKE_CHANNEL, poll_seconds=60)
        self._sampling: asyncio.Task[None] | None = None
        self._played_until = 0.0

    def is_played(self) -> bool:
        if self._sampling is None or self._sampling.done():
            self._sampling = asyncio.create_task(self._sample())
        return monotonic() < self._played_until

    async def _sample(self) -> None:
        with suppress(TimeoutError):
            with self._moves.waiter() as waiter:
                async with asyncio.timeout(_LISTEN_SECONDS):
                    while not (await anext(waiter)).names:
                        pass
            self._played_until = monotonic() + _PLAY_LASTS_SECONDS
            await asyncio.sleep(_SECONDS_BETWEEN_SAMPLES)

    async def close(self) -> None:
        await stop_tasks([self._sampling] if self._sampling else [])
