"""Makes the scoring service's projections again from the logs, or only compares them.

It runs the service's own consumers on a draft generation, so it needs no service and stops none.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from redis.exceptions import ResponseError

from femhundre_log import fold, result_of
from femhundre_services.operations.lost_results import games_with_lost_results
from femhundre_services.scoring.audit import audit_games, audit_results
from femhundre_services.scoring.findings import Finding
from femhundre_services.scoring.games_consumer import score_games, unread_games
from femhundre_services.scoring.generations import LIVE, Cursor, Generation, switch
from femhundre_services.scoring.results_consumer import count_results, unread_results
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import count_in_partitions
from femhundre_services.store.results import ResultLog

_FINDINGS_KEPT = 1000

Progress = Callable[[], None]
"""Called as each game and each result is done. A game in play may come up more than once."""


@dataclass
class Findings:
    """The first findings, each once, and a count of the rest."""

    first: dict[Finding, None] = field(default_factory=dict)
    more: int = 0

    def add(self, finding: Finding) -> None:
        if len(self.first) < _FINDINGS_KEPT:
            self.first[finding] = None
        elif finding not in self.first:
            self.more += 1

    def __len__(self) -> int:
        return len(self.first) + self.more


@dataclass
class Outcome:
    games: int
    results: int
    """What the logs held at the start."""
    unreadable: Findings = field(default_factory=Findings)
    differences: Findings = field(default_factory=Findings)


class _Run:
    def __init__(self, store: Store, outcome: Outcome, progress: Progress) -> None:
        self._store = store
        self._progress = progress
        self.outcome = outcome
        self.draft = Generation.new_draft()

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            self._progress()

    async def draft_games(self, partition: int) -> Cursor:
        """Bring the draft up to the end of the partition's feed."""
        while True:
            (unread,) = await unread_games(self._store, self.draft, [partition])
            scored = await score_games(self._store, self.draft, [unread], self.outcome.unreadable.add)
            self.advance(scored)
            if scored == unread.games:
                return self.draft.advance(unread.cursor, unread.position) if scored else unread.cursor

    async def draft_results(self, until: int | None = None) -> Cursor:
        """Bring the draft up to a position in the log of results, by default its present end."""
        until = await ResultLog(self._store).count() if until is None else until
        while True:
            cursor, unread = await unread_results(self._store, self.draft)
            if (wanted := min(unread, until - cursor.position)) <= 0:
                return cursor
            report = self.outcome.unreadable.add
            self.advance(await count_results(self._store, self.draft, cursor, wanted, report))

    async def hold_results_at(self, position: int) -> bool:
        for key in self.draft.results():
            await self._store.call("EXPIRE", key, self.draft.lifetime)
        return (await self.draft_results(position)).position == position

    async def replace(
        self, draft: list[str], live: list[str], catch_up: Callable[[], Awaitable[Cursor]]
    ) -> None:
        before = None
        while True:
            cursor = await catch_up()
            # A live cursor that stays ahead of a draft with nothing left to read is itself damaged.
            if await switch(self._store, draft, live, cursor, force=cursor == before):
                return
            before = cursor


async def games_and_results(store: Store) -> tuple[int, int]:
    return await count_in_partitions(store, "feed"), await ResultLog(store).count()


@asynccontextmanager
async def _running(store: Store, progress: Progress) -> AsyncIterator[_Run]:
    try:
        run = _Run(store, Outcome(*await games_and_results(store)), progress)
        try:
            yield run
        finally:
            # What a killed run leaves behind expires by itself.
            with suppress(StoreUnavailable):
                await store.call("UNLINK", *run.draft.results())
                for group in store.slot_groups():
                    await store.call("UNLINK", *map(run.draft.sheets, group))
    except ResponseError as error:
        raise OperatorError(f"Redis refused to go on: {error}") from error


async def rebuild(store: Store, progress: Progress = lambda: None) -> Outcome:
    """Replace each partition's scoreboards, then the statistics, ratings and histories, each in one step."""
    async with _running(store, progress) as run:
        for p in range(store.partitions):
            await run.replace([run.draft.sheets(p)], [LIVE.sheets(p)], partial(run.draft_games, p))
        for game_id in await games_with_lost_results(store):
            await ResultLog(store).add(result_of(fold(await GameLogs(store).read(game_id))))
        await run.replace(list(run.draft.results()), list(LIVE.results()), run.draft_results)
        return run.outcome


async def check(store: Store, progress: Progress = lambda: None) -> Outcome:
    """Compare the live projections with what the logs give, and leave them as they are."""
    async with _running(store, progress) as run:
        differs, unreadable = run.outcome.differences.add, run.outcome.unreadable.add
        for partition in range(store.partitions):
            async for games in audit_games(store, partition, differs, unreadable):
                run.advance(games)
        for game_id in await games_with_lost_results(store):
            differs(Finding("game", game_id, "it has ended, and its result is missing"))
        await audit_results(store, run.draft, run.hold_results_at, differs)
        await run.draft_results()
        return run.outcome
