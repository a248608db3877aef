"""Keeps the live generation up with the logs, sharing the work among the scoring replicas.

The sharing only saves effort: of two replicas that take the same step, one has its write refused.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import structlog

from femhundre_services.runtime import metrics
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.process import Process
from femhundre_services.scoring.findings import Finding
from femhundre_services.scoring.games_consumer import score_games, unread_games
from femhundre_services.scoring.generations import LIVE
from femhundre_services.scoring.results_consumer import count_results, unread_results
from femhundre_services.store.connection import Store
from femhundre_services.store.results import RESULTS_CHANNEL

# Reads add a game's unread tail themselves, so nobody waits for this, and a longer rest makes larger batches.
_REST_SECONDS = 2.0
_RESULTS = -1
_log = structlog.get_logger()


async def projection_lag(store: Store) -> int:
    """The games and results that scoring has yet to read, whether or not any replica is running."""
    groups = await asyncio.gather(
        *(unread_games(store, LIVE, group, count_only=True) for group in store.slot_groups())
    )
    _, results = await unread_results(store, LIVE)
    return results + sum(unread.games for group in groups for unread in group)


def _report(finding: Finding) -> None:
    _log.error(f"unreadable {finding.kind}", cause=finding.cause, **{f"{finding.kind}_id": finding.id})


class Projector:
    def __init__(self, process: Process) -> None:
        self._store = process.store
        self._replicas = process.replicas
        self._lags: dict[int, int] = {}
        self._new_result = asyncio.Event()

    def loops(self) -> list[Loop]:
        """One for each slot group, so that a Cluster node that is down holds up only its own games."""
        games = [partial(self._follow_games, group) for group in self._store.slot_groups()]
        return [*games, self._follow_results, self._listen_for_results]

    def _is_mine(self, share: int) -> bool:
        own = self._replicas.own.replica_id
        scoring = sorted({own, *(r.replica_id for r in self._replicas.alive if "scoring" in r.services)})
        return scoring[share % len(scoring)] == own

    def _note_lag(self, share: int, lag: int) -> None:
        self._lags[share] = lag
        self._replicas.own.figures["projection_lag"] = total = sum(self._lags.values())
        metrics.PROJECTION_LAG.set(total)

    async def _follow_games(self, group: Sequence[int]) -> None:
        while True:
            mine = list(filter(self._is_mine, group))
            unread = await unread_games(self._store, LIVE, mine) if mine else []
            lag = sum(work.games for work in unread)
            self._note_lag(group[0], lag)
            lag -= await score_games(self._store, LIVE, unread, _report)
            self._note_lag(group[0], lag)
            if not lag:
                await asyncio.sleep(_REST_SECONDS)

    async def _follow_results(self) -> None:
        while True:
            self._new_result.clear()
            lag = 0
            if self._is_mine(_RESULTS):
                cursor, lag = await unread_results(self._store, LIVE)
                self._note_lag(_RESULTS, lag)
                if lag:
                    lag -= await count_results(self._store, LIVE, cursor, lag, _report)
            self._note_lag(_RESULTS, lag)
            if not lag:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_REST_SECONDS):
                        await self._new_result.wait()

    async def _listen_for_results(self) -> None:
        async for _ in self._store.listen(RESULTS_CHANNEL):
            self._new_result.set()
