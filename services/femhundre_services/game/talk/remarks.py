"""Table talk. Remarks pass through Redis's pub/sub only, and game replicas keep the latest in memory.

So they never reach a disk, and a replica that was not listening at the time does not have them, unless a slow
game has kept them. A replica listens to a partition while it has a stream there, and for ten minutes after a
call.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from cachetools import TTLCache

from femhundre.v1.talk_pb2 import Remark
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.process import Process
from femhundre_services.store import clock
from femhundre_services.store.redis.keys import partition_of
from femhundre_services.store.redis.script import Script
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.wakeups import Wakeups

_SAY = Script(__package__, "say")
_POLL_SECONDS = 10
_SUBSCRIBE_SECONDS = 0.5
_KEPT_SECONDS = 600
_REMARKS_KEPT = 20
_GAMES_KEPT = 5000
_BURST = 5
_LATEST_SECONDS = 10  # how long after a later remark one may still arrive


def talk_channel(partition: int) -> str:
    return f"fh:talk:{partition}"


@dataclass
class _Subscription:
    streams: int = 0
    wanted_until: float = 0
    is_wanted: asyncio.Event = field(default_factory=asyncio.Event)
    is_ready: asyncio.Event = field(default_factory=asyncio.Event)


class Remarks:
    def __init__(self, process: Process) -> None:
        self._store, self._is_replica = process.store, bool(process.services)
        self._cost_ms = max(round(60_000 / process.settings.remarks_per_player), 1)
        self._remarks: TTLCache[str, list[Remark]] = TTLCache(_GAMES_KEPT, _KEPT_SECONDS)
        self._listeners: dict[str, list[Callable[[], None]]] = {}
        self._subscriptions = [_Subscription() for _ in range(self._store.partitions)]
        self.loops: list[Loop] = [partial(self._listen, p) for p in range(self._store.partitions)]

    async def follow(self, game_id: str) -> None:
        """Hear what is said in a game from now on. Talk is not worth a long wait for Redis."""
        subscription = self._wanted(game_id)
        if self._is_replica and not subscription.is_ready.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(subscription.is_ready.wait(), _SUBSCRIBE_SECONDS)

    def _wanted(self, game_id: str) -> _Subscription:
        subscription = self._subscriptions[partition_of(game_id, len(self._subscriptions))]
        subscription.wanted_until = monotonic() + _KEPT_SECONDS
        subscription.is_wanted.set()
        return subscription

    def recent(self, game_id: str) -> list[Remark]:
        """Oldest first."""
        oldest = clock.seconds() - _KEPT_SECONDS
        return [remark for remark in self._remarks.get(game_id, ()) if remark.time.seconds > oldest]

    async def forget(self, game_id: str) -> None:
        self._remarks.pop(game_id, None)

    async def say(self, game_id: str, player_id: str, remark: Remark) -> float:
        """Give 0 or, with nothing said since the player is at the limit, the seconds to wait."""
        await self.follow(game_id)
        arguments = (
            talk_channel(partition_of(game_id, self._store.partitions)),
            game_id,
            remark.SerializeToString().hex(),
            self._cost_ms,
            _BURST * self._cost_ms,
        )
        wait, message = await self._store.run(_SAY, [f"fh:{{talk}}:{player_id}"], arguments, replicated=False)
        if message:
            self._hear(message.decode())
        return float(wait) / 1000

    @contextmanager
    def listening(self, game_id: str, on_remark: Callable[[], None]) -> Iterator[None]:
        listeners = self._listeners.setdefault(game_id, [])
        listeners.append(on_remark)
        self._wanted(game_id).streams += 1
        try:
            yield
        finally:
            self._wanted(game_id).streams -= 1
            listeners.remove(on_remark)
            if not listeners:
                del self._listeners[game_id]

    async def _listen(self, partition: int) -> None:
        subscription = self._subscriptions[partition]
        wakeups = Wakeups(self._store, talk_channel(partition), poll_seconds=_POLL_SECONDS)
        while await subscription.is_wanted.wait():
            with wakeups.waiter() as waiter:
                async for news in waiter:
                    if wakeups.is_subscribed:
                        subscription.is_ready.set()
                    for message in sorted(news.names):  # each begins with its time
                        self._hear(message)
                    if not subscription.streams and monotonic() > subscription.wanted_until:
                        break
            subscription.is_wanted.clear()
            subscription.is_ready.clear()

    async def keep_expiring(self) -> None:
        await sleep_to_tick(_POLL_SECONDS)
        self._remarks.expire()

    def _hear(self, message: str) -> None:
        microseconds, game_id, words = message.split(":")
        remark, earlier = Remark.FromString(bytes.fromhex(words)), self.recent(game_id)
        if all(other.remark_id != remark.remark_id for other in earlier):
            remark.time.FromMicroseconds(int(microseconds))
            # Remarks from before the clock was set back would otherwise push out every new one.
            earlier = [
                other for other in earlier if other.time.seconds < remark.time.seconds + _LATEST_SECONDS
            ]
            remarks = sorted([*earlier, remark], key=lambda each: each.time.ToMicroseconds())
            self._remarks[game_id] = remarks[-_REMARKS_KEPT:]
            for on_remark in self._listeners.get(game_id, ()):
                on_remark()
