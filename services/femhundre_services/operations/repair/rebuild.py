"""Makes the scoring service's projections again from the logs, or only compares them.

It runs the service's own consumer on drafts, so it needs no service and stops none.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.scoring.history.listing import Listing
from femhundre_services.scoring.projections import (
    count_public_results,
    count_results,
    count_season,
    index_results,
    score_games,
)
from femhundre_services.scoring.ratings.tallies import PublicTallies, Tallies
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.scoring.sheets.comparison import audit_sheets
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.projections.comparison import compare
from femhundre_services.store.projections.consumer import Consumer, Problem
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import count_games, feed_pages
from femhundre_services.store.shared.results import ResultLog

_PROBLEMS_KEPT = 1000

Progress = Callable[[], None]
"""Called as each game and each result is done. A game in play may come up more than once."""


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
class Outcome:
    games: int
    results: int
    """What the logs held at the start."""
    unreadable: Problems = field(default_factory=Problems)
    differences: Problems = field(default_factory=Problems)


async def games_and_results(store: Store) -> tuple[int, int]:
    return await count_games(store), await ResultLog(store).count()


async def rebuild(store: Store, progress: Progress = lambda: None) -> Outcome:
    """Replace each projection in one step: a partition's scoreboards, the records, the listing, a season."""
    outcome, logs = Outcome(*await games_and_results(store)), GameLogs(store)
    for partition in range(store.partitions):
        async with (sheets := Sheets(store, partition)).draft() as draft:
            scorer = Consumer(draft, partial(score_games, logs), outcome.unreadable.add, progress)
            await scorer.replace(sheets)
    async with (tallies := Tallies(store)).draft() as recount:
        for game_id in await _games_with_lost_results(store):
            await ResultLog(store).add(result_of(fold(await logs.read(game_id))))
        await Consumer(recount, count_results, outcome.unreadable.add, progress).replace(tallies)
    async with (public := PublicTallies(store)).draft() as sums:
        await Consumer(sums, count_public_results, outcome.unreadable.add).replace(public)
    async with (listing := Listing(store)).draft() as index:
        await Consumer(index, index_results, outcome.unreadable.add).replace(listing)
    for season in await Seasons(store).all():
        async with (standings := Standings(store, season)).draft() as anew:
            await Consumer(anew, count_season, outcome.unreadable.add).replace(standings)
        await Seasons(store).drop_if_outdated(standings)
    return outcome


async def check(store: Store, progress: Progress = lambda: None) -> Outcome:
    """Compare the live projections with what the logs give, and leave them as they are."""
    outcome, logs = Outcome(*await games_and_results(store)), GameLogs(store)
    differs, unreadable = outcome.differences.add, outcome.unreadable.add
    for partition in range(store.partitions):
        async with (sheets := Sheets(store, partition)).draft() as draft:
            scorer = Consumer(draft, partial(score_games, logs), unreadable, progress)
            await audit_sheets(logs, sheets, scorer, differs)
    async with (tallies := Tallies(store)).draft() as recount:
        for game_id in await _games_with_lost_results(store):
            differs(Problem("game", game_id, "it has ended, and its result is missing"))
        await compare(tallies, counter := Consumer(recount, count_results, unreadable, progress), differs)
        await counter.catch_up()
    async with (public := PublicTallies(store)).draft() as sums:
        await compare(public, Consumer(sums, count_public_results, unreadable), differs)
    async with (listing := Listing(store)).draft() as index:
        await compare(listing, Consumer(index, index_results, unreadable), differs)
    for season in await Seasons(store).all():
        await _check_season(Standings(store, season), outcome)
    return outcome


async def _check_season(standings: Standings, outcome: Outcome) -> None:
    found: list[Problem] = []
    async with standings.draft() as draft:
        await compare(standings, Consumer(draft, count_season, outcome.unreadable.add), found.append)
    # A season that is changed meanwhile loses these standings, and that is no difference.
    if found and await Seasons(standings.store).is_current(standings):
        cause = "its standings do not follow from the results"
        outcome.differences.add(Problem("season", standings.season.season_id, cause))


async def _games_with_lost_results(store: Store) -> list[str]:
    """The ended games with no result in the log, as a failover can leave them, in order of ending."""
    logs, results = GameLogs(store), ResultLog(store)
    ended_at: dict[str, int] = {}
    for partition in range(store.partitions):
        async for games in feed_pages(store, partition):
            for game_id in await results.unreported(partition, [game_id for game_id, _ in games]):
                with suppress(LogError):  # The pass over the score sheets reports unreadable games.
                    if (game := fold(await logs.read(game_id))).state.ended:
                        ended_at[game_id] = game.time.ToMilliseconds()
    return sorted(ended_at, key=ended_at.__getitem__)
