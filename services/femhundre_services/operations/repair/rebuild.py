"""Makes the features' projections again from the logs, or only compares them.

It runs the services' own consumer on drafts, so it needs no service and stops none.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.game.stored import results_from_logs
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.projections.projection import Problem
from femhundre_services.store.shared.indexes import (
    all_game_ids,
    count_games,
    game_ids_in_redis,
    milestone_pages,
)
from femhundre_services.store.shared.mismatch import find_mismatch
from femhundre_services.store.shared.results import ResultLog

_PROBLEMS_KEPT = 1000


@dataclass
class Problems:
    """The first problems, each once, and a count of the rest."""

    first: dict[Problem, None] = field(default_factory=dict)
    more: int = 0

    def add(self, problem: Problem) -> None:
        if len(self.first) < _PROBLEMS_KEPT:
            self.first[problem] = None
        elif problem not in self.first:
            self.more += 1

    def __len__(self) -> int:
        return len(self.first) + self.more


@dataclass
class RebuildReport:
    games: int
    results: int
    """What the logs held at the start."""
    unreadable: Problems = field(default_factory=Problems)
    differences: Problems = field(default_factory=Problems)


async def games_and_results(process: Process) -> tuple[int, int]:
    return await count_games(process.store), await ResultLog(process.store).count()


async def rebuild(
    process: Process, progress: Callable[[], None] = lambda: None, *, check: bool = False
) -> RebuildReport:
    """Replace each projection in one step. With `check`, only compare it with what the logs give.

    `progress` is called as each game and each result is done. A game in play may come up more than once.
    """
    store, results = process.store, ResultLog(process.store)
    if await results.log.count_lost():  # The ratings have counted results that the archive has lost.
        raise OperatorError((await find_mismatch(store)).problems[0])
    outcome = RebuildReport(*await games_and_results(process))
    unreported = []  # A failover can leave an ended game with no result.
    for partition in range(store.partitions):
        async for games in milestone_pages(store, partition):
            unreported += await results.unreported(partition, [game_id for game_id, _ in games])
    for result in await results_from_logs(store, unreported):
        if check:
            outcome.differences.add(
                Problem("game", result.setup.game_id, "it has ended, and its result is missing")
            )
        else:
            await results.add(result)
    for feature in process.features:
        for live in await feature.projections():
            async with live.draft() as draft:
                consumer = Consumer(
                    draft, outcome.unreadable.add, progress if live.shows_progress else lambda: None
                )
                if check:
                    await live.compare(draft, consumer.reach, outcome.differences.add)
                else:
                    await consumer.replace(live)
        await feature.rebuild(outcome.unreadable.add, outcome.differences.add if check else None)
    await _read_archived_games(process, outcome, progress)
    return outcome


async def _read_archived_games(
    process: Process, outcome: RebuildReport, progress: Callable[[], None]
) -> None:
    """They have no stored scoreboards, so it is enough that their logs can be read."""
    in_redis = set(await game_ids_in_redis(process.store))
    async for game_id in all_game_ids(process.store):
        if game_id not in in_redis:
            try:
                if commits := await process.logs.read(game_id):
                    fold(commits)
            except LogError as error:
                outcome.unreadable.add(Problem("game", game_id, str(error)))
            progress()
