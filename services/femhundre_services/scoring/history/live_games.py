"""Keeps the list of the games that are being played."""

import asyncio
from contextlib import suppress
from time import monotonic

from femhundre.v1.feed_pb2 import ListedGame
from femhundre_log import LogError
from femhundre_services.runtime.process import Process
from femhundre_services.store.shared.indexes import all_open_game_ids

# Reading the list costs in proportion to its length, so a longer one is reused for longer.
_SECONDS_PER_GAME = 0.001


class LiveGames:
    def __init__(self, process: Process) -> None:
        self._store, self._logs = process.store, process.logs
        self._games: dict[str, ListedGame] = {}
        self._stale_at = 0.0
        self._lock = asyncio.Lock()

    async def all(self) -> list[ListedGame]:
        """Each game's setup and start, private games too. The messages are shared: do not change them."""
        async with self._lock:
            if monotonic() >= self._stale_at:
                await self._refresh()
                self._stale_at = monotonic() + _SECONDS_PER_GAME * len(self._games)
            return list(self._games.values())

    async def forget(self, game_id: str) -> None:
        async with self._lock:
            self._games.pop(game_id, None)
            self._stale_at = 0

    async def _refresh(self) -> None:
        open_ids = await all_open_game_ids(self._store)
        for game_id in self._games.keys() - open_ids:
            del self._games[game_id]
        for game_id in open_ids - self._games.keys():
            with suppress(LogError, IndexError):  # Nobody could watch a damaged game, and scoring reports it.
                first = (await self._logs.page(game_id, count=1))[0]
                setup = first.events[0].game_started.setup
                self._games[game_id] = ListedGame(setup=setup, start_time=first.time)
