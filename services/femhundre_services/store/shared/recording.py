"""Records each result in the archive, whose indexes answer for listings and histories."""

from functools import partial
from typing import Self

from femhundre_services.store.archive import result_rows, whole
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.log import START
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.projections.projection import (
    CatchUp,
    Changes,
    Entries,
    Problem,
    Projection,
    Report,
)
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.results import (
    KEPT_RESULTS,
    RECORDED_KEY,
    RESULTS_CHANNEL,
    RESULTS_KEY,
    ResultLog,
)

_PAGE = 200


class OfResults(Projection):
    """A projection of the log of results."""

    def __init__(self, store: Store, *keys: str) -> None:
        super().__init__(store, RESULTS_KEY, *keys)
        self.results = ResultLog(store)

    async def archived(self, after: int, until: int, count: int) -> Entries:
        log = self.results.log
        entries = {log.number(position): value for position, value in await log.archived(after, until, count)}
        has_gap = after + len(entries) < (max(entries) if len(entries) == count else until)
        if has_gap and await log.count_lost():
            raise ArchiveUnavailable(
                "The archive lacks results that have yet to be counted: see `femhundre status`"
            )
        return entries


class Recording(OfResults):
    """Only its checkpoint lies in Redis. Its writes can be repeated, so a rebuild makes them in place."""

    channel, saves_when_full = RESULTS_CHANNEL, True

    def __init__(self, store: Store) -> None:
        super().__init__(store, RECORDED_KEY)

    async def project(self, entries: Entries) -> Changes:
        await write_archive(
            self.store, partial(result_rows.record, entries=entries, again=bool(self.draft_name))
        )
        return [], []

    async def compare(self, draft: Self, catch_up: CatchUp, differs: Report) -> None:
        log, after, until = self.results.log, 0, await self.results.recorded()
        if until > await self.results.last_position() + await self.store.call("HLEN", KEPT_RESULTS):
            return differs(Problem("index", RECORDED_KEY, "its checkpoint does not fit its log"))
        while after < until and (page := await log.page(after, _PAGE, until)):
            entries = {log.number(position): value for position, value in page}
            for game_id, table in await self.store.archive.run(
                partial(result_rows.differences, entries=entries)
            ):
                differs(Problem("game", game_id, f"its rows in `{table}` do not follow from its result"))
            after = max(entries)


async def record_results(store: Store) -> None:
    """Bring the archive up to the results that are stored by now."""
    await Consumer(recording := Recording(store)).catch_up(await recording.results.last_position())


async def record_tail_again(store: Store) -> None:
    """Give an archive that is older than Redis those of its lost results that Redis still has."""
    results, after = ResultLog(store), START
    until = await results.recorded()
    while entries := (await results.log.tail(after, _PAGE, until))[1]:
        await results.log.copy(after, entries)
        after = entries[-1].position


async def index_again(store: Store) -> None:
    """Make the rows again that `games` has lost, since those tell whether a game has had a result."""
    if until := await ResultLog(store).recorded():
        lacking = await store.archive.run(partial(whole.results_with_no_rows, until=until), SCAN_SECONDS)
        for position, value in lacking.items():
            await write_archive(store, partial(result_rows.record, entries={position: value}, again=True))
