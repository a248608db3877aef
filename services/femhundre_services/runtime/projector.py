"""Keeps the features' projections up to date, sharing the work among their replicas.

The sharing only saves effort: of two replicas that consume the same batch, one has its write refused.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence

import structlog

from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.projections.consumer import Consumer, read_batches
from femhundre_services.store.projections.projection import Problem, Projection
from femhundre_services.store.wakeups import Wakeups

_POLL_SECONDS = 2.0
_log = structlog.get_logger()


def _by_slot(projections: Iterable[Projection]) -> Iterable[list[Projection]]:
    groups = defaultdict(list)
    for projection in projections:
        groups[projection.store.is_cluster and projection.source.partition("}")[0]].append(projection)
    return groups.values()


def _total(lags: Iterable[tuple[Projection, int]]) -> int:
    """An entry that several projections have yet to read counts once."""
    by_source: dict[str, int] = defaultdict(int)
    for projection, lag in lags:
        by_source[projection.source] = max(by_source[projection.source], lag * projection.adds_to_lag)
    return sum(by_source.values())


async def projection_lag(process: Process) -> int:
    """The games and results that scoring has yet to read, whether or not any replica is running."""
    lags: list[tuple[Projection, int]] = []
    for group in _by_slot([each for feature in process.features for each in await feature.projections()]):
        lags += zip(group, (batch.lag for batch in await read_batches(group, size=0)), strict=True)
    return _total(lags)


def _report(problem: Problem) -> None:
    _log.error(f"unreadable {problem.kind}", cause=problem.cause, **{f"{problem.kind}_id": problem.id})


class Projector(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._lags: dict[str, tuple[Projection, int]] = {}

    async def keep_projecting(self, feature: Feature) -> None:
        channels = {projection.channel for projection in await feature.projections()} - {""}
        with Wakeups(self.store, *channels, poll_seconds=_POLL_SECONDS).waiter() as waiter:
            async for _ in waiter:
                # A Cluster node that is down must hold up only its own.
                work = (
                    self._catch_up(group, feature.service) for group in _by_slot(await feature.projections())
                )
                if error := next(filter(None, await asyncio.gather(*work, return_exceptions=True)), None):
                    raise error

    async def _catch_up(self, group: Sequence[Projection], service: str) -> None:
        while True:
            mine = [p for p in group if self.process.replicas.holds(p.share, lambda r: service in r.services)]
            batches = dict(zip(mine, await read_batches(mine), strict=True))
            lags = dict.fromkeys(group, 0) | {projection: batch.lag for projection, batch in batches.items()}
            self._publish(lags)
            for projection, batch in batches.items():
                lags[projection] -= await Consumer(projection, _report).consume(batch)
            self._publish(lags)
            if not any(lags[each] and batch.entries for each, batch in batches.items()):
                return

    def _publish(self, lags: dict[Projection, int]) -> None:
        self._lags |= {each.keys[0]: (each, lag) for each, lag in lags.items() if each.adds_to_lag}
        self.process.replicas.own.figures["projection_lag"] = total = _total(self._lags.values())
        metrics.PROJECTION_LAG.set(total)
