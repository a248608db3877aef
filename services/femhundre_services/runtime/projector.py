"""Keeps the live projections up to date, sharing the work among the scoring replicas.

The sharing only saves effort: of two replicas that consume the same batch, one has its write refused.
"""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

import structlog

from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.scoring.history.listing import Listing
from femhundre_services.scoring.projections import (
    count_public_results,
    count_results,
    index_results,
    score_games,
)
from femhundre_services.scoring.ratings.tallies import PublicTallies, Tallies
from femhundre_services.scoring.seasons.calls import bring_up_to_date
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.projections.consumer import Consumer, Problem, read_batches
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import RESULTS_CHANNEL
from femhundre_services.store.wakeups import Wakeups

# A scoreboard read adds the rest of the log itself, so nobody waits for this. Longer makes larger batches.
_POLL_SECONDS = 2.0
_TALLIES_SHARE, _LISTING_SHARE, _SEASONS_SHARE, _PUBLIC_SHARE = -1, -2, -3, -4  # the others are partitions
_log = structlog.get_logger()


async def projection_lag(store: Store) -> int:
    """The games and results that scoring has yet to read, whether or not any replica is running."""
    reads = [read_batches([Sheets(store, p) for p in group], size=0) for group in store.slot_groups()]
    of_results = [Tallies(store), PublicTallies(store), Listing(store)]
    results, *groups = await asyncio.gather(read_batches(of_results, size=0), *reads)
    return max(batch.lag for batch in results) + sum(batch.lag for batches in groups for batch in batches)


def _report(problem: Problem) -> None:
    _log.error(f"unreadable {problem.kind}", cause=problem.cause, **{f"{problem.kind}_id": problem.id})


class Projector:
    def __init__(self, process: Process) -> None:
        self._store = process.store
        self._replicas = process.replicas
        self._lags: dict[int, int] = {}

    def loops(self) -> list[Loop]:
        """One for each slot group, so that a Cluster node that is down holds up only its own games."""
        store, score = self._store, partial(score_games, GameLogs(self._store))
        games = [{p: Consumer(Sheets(store, p), score, _report) for p in g} for g in store.slot_groups()]
        tallies = {_TALLIES_SHARE: Consumer(Tallies(store), count_results, _report)}
        public = {_PUBLIC_SHARE: Consumer(PublicTallies(store), count_public_results, _report)}
        listing = {_LISTING_SHARE: Consumer(Listing(store), index_results, _report)}
        return [
            *(partial(self._follow, group) for group in games),
            *(partial(self._follow, share, RESULTS_CHANNEL) for share in (tallies, public, listing)),
            self._follow_seasons,
        ]

    async def _follow(self, shares: Mapping[int, Consumer[Any]], *channels: str) -> None:
        with Wakeups(self._store, *channels, poll_seconds=_POLL_SECONDS).waiter() as waiter:
            async for _ in waiter:
                mine = [consumer for share, consumer in shares.items() if self._is_mine(share)]
                batches = await read_batches([consumer.projection for consumer in mine])
                self._publish_lag(min(shares), lag := sum(batch.lag for batch in batches))
                for consumer, batch in zip(mine, batches, strict=True):
                    lag -= await consumer.consume(batch)
                self._publish_lag(min(shares), lag)
                if lag:
                    waiter.wake()

    async def _follow_seasons(self) -> None:
        """A read of standings counts the rest itself, so this polls and adds nothing to the lag."""
        with Wakeups(self._store, poll_seconds=_POLL_SECONDS).waiter() as waiter:
            async for _ in waiter:
                if self._is_mine(_SEASONS_SHARE):
                    for season in await Seasons(self._store).all():
                        await bring_up_to_date(Standings(self._store, season))

    def _is_mine(self, share: int) -> bool:
        own = self._replicas.own.replica_id
        scoring = sorted({own, *(r.replica_id for r in self._replicas.alive if "scoring" in r.services)})
        return scoring[share % len(scoring)] == own

    def _publish_lag(self, first_share: int, lag: int) -> None:
        self._lags[first_share] = lag
        # Several projections follow the results, and a result that all have yet to read counts once.
        results = max((lag for share, lag in self._lags.items() if share < 0), default=0)
        games = sum(lag for share, lag in self._lags.items() if share >= 0)
        self._replicas.own.figures["projection_lag"] = total = games + results
        metrics.PROJECTION_LAG.set(total)
