"""Wakes the watchers of games that have moved in their feeds, with one reader for all of them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from femhundre_services.runtime.background import Loop
from femhundre_services.store.connection import Store
from femhundre_services.store.indexes import read_feed
from femhundre_services.store.keys import FEED_CHANNEL, partition_key, partition_of

_PAGE = 1000
_GATHER_SECONDS = 0.1


class Milestones:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._watchers: dict[int, dict[str, set[asyncio.Event]]] = {}
        """By partition and game."""
        self._positions: dict[int, int] = {}
        """How far the feed of each watched partition has been read."""
        self._wanted = asyncio.Event()
        self._stirred = [asyncio.Event() for _ in store.slot_groups()]

    def loops(self) -> list[Loop]:
        groups = zip(self._store.slot_groups(), self._stirred, strict=True)
        return [self._listen, *(partial(self._follow, group, stirred) for group, stirred in groups)]

    @asynccontextmanager
    async def watching(self, game_id: str) -> AsyncIterator[asyncio.Event]:
        """An event that is set whenever the game's scoreboard may have changed."""
        partition, changed = partition_of(game_id, self._store.partitions), asyncio.Event()
        games = self._watchers.setdefault(partition, {})
        games.setdefault(game_id, set()).add(changed)
        self._wanted.set()
        try:
            if partition not in self._positions:
                await self._start_at_the_end(partition)
            yield changed
        finally:
            games[game_id].remove(changed)
            if not games[game_id]:
                del games[game_id]
            if not games:
                del self._watchers[partition]
                self._positions.pop(partition, None)

    async def _start_at_the_end(self, partition: int) -> None:
        last = await self._store.call("ZRANGE", partition_key(partition, "feed"), -1, -1, "WITHSCORES")
        if partition in self._watchers:
            position = int(last[1]) if last else 0
            self._positions[partition] = min(position, self._positions.get(partition, position))

    async def _listen(self) -> None:
        """Subscribes only while somebody watches, since every round of every game sends a message."""
        await self._wanted.wait()
        async for message in self._store.listen(FEED_CHANNEL):
            if not self._watchers:
                self._wanted.clear()
                return
            if not message:
                await self._start_over()
            for stirred in self._stirred:
                stirred.set()

    async def _start_over(self) -> None:
        """Messages may have been missed, and Redis may have come back with shorter feeds."""
        for partition in list(self._watchers):
            await self._start_at_the_end(partition)
            for game_id in self._watchers.get(partition, ()):
                self._wake(partition, game_id)

    async def _follow(self, group: Sequence[int], stirred: asyncio.Event) -> None:
        while True:
            stirred.clear()
            if after := {p: self._positions[p] for p in group if p in self._positions}:
                for partition, games in (await read_feed(self._store, after, _PAGE)).items():
                    for game_id, _ in games:
                        self._wake(partition, game_id)
                    if games and self._positions.get(partition) == after[partition]:
                        self._positions[partition] = games[-1][1]
                    if len(games) == _PAGE:
                        stirred.set()
                await asyncio.sleep(_GATHER_SECONDS)
            await stirred.wait()

    def _wake(self, partition: int, game_id: str) -> None:
        for changed in self._watchers.get(partition, {}).get(game_id, ()):
            changed.set()
