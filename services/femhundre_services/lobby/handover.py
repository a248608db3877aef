"""Follows each match until its game exists, and only then lets its players know.

All that it needs is in Redis, and each step can be repeated, so any replica may finish what another began.
"""

import asyncio

from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre_services.lobby.queue import Queue
from femhundre_services.lobby.tables import Tables
from femhundre_services.store.connection import Store
from femhundre_services.store.games import GameLogs
from femhundre_services.store.matches import MATCHES_KEY, MATCHES_PAGE, read_matches

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.002, 0.25
_START = "0-0"


class Handover:
    def __init__(self, store: Store, logs: GameLogs, tables: Tables, queue: Queue, *, block_ms: int) -> None:
        self._store = store
        self._logs = logs
        self._tables = tables
        self._queue = queue
        self._block_ms = block_ms

    async def keep_announcing(self) -> None:
        pause, position = _SHORTEST_PAUSE, _START
        while True:
            pending = await read_matches(
                self._store, position, block_ms=0 if position != _START else self._block_ms
            )
            # One game whose partition is away must not hold up the others.
            outcomes = await asyncio.gather(*(self._announce(m) for _, m in pending), return_exceptions=True)
            done = [entry for (entry, _), outcome in zip(pending, outcomes, strict=True) if outcome is True]
            if done:
                await self._store.call("XDEL", MATCHES_KEY, *done)
            was_idle = not pending and position == _START
            position = pending[-1][0] if len(pending) == MATCHES_PAGE else _START
            if done or was_idle:
                pause = _SHORTEST_PAUSE
            if done or was_idle or position != _START:
                continue
            for outcome in outcomes:
                if isinstance(outcome, Exception):
                    raise outcome
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    async def _announce(self, match: Match) -> bool:
        if not await self._logs.exists(match.setup.game_id):
            return False
        if match.setup.origin == ORIGIN_MATCH:
            await self._queue.announce(match.setup)
        else:
            await self._tables.announce(match.setup.game_id)
        return True
