"""Gives an archive that is older than Redis its lost results back, each in its old place."""

from collections.abc import Sequence
from functools import partial

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.archive import result_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.recording import index_again
from femhundre_services.store.shared.results import KEPT_RESULTS, ResultLog


class LostResults:
    """Make one for each backup. Ratings have counted these results, so they must not be added as new ones.

    A backup has no positions. But a result that the store lacks is a lost one if it comes just after the
    result that precedes a gap, or if it is the first of all.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._results = store, ResultLog(store)
        self._gaps: set[int] | None = None
        self._last: int | None = None
        """The position of the backup's last result so far, if it has one here."""

    async def fill_in(self, results: Sequence[GameResult]) -> set[str]:
        """Give it all of the backup's results in their order, some at a time. Says which games' were lost."""
        if self._gaps is None:
            await index_again(self._store)
            self._gaps = await self._find_gaps()
        if not self._gaps:
            return set()
        known = await self._results.positions([result.setup.game_id for result in results])
        set_aside, first = await self._set_aside(), (await self._results.log.trimmed()).first
        found = {}
        for result in results:
            if (game_id := result.setup.game_id) in known:
                self._last = known[game_id]
            elif self._last is not None or game_id == first:
                position = (self._last or 0) + 1
                while position in set_aside:
                    position += 1
                self._last = position if position in self._gaps else None
                if self._last:
                    found[position] = result
        entries = {position: result.SerializeToString() for position, result in found.items()}
        await write_archive(self._store, partial(result_rows.record, entries=entries))
        self._gaps -= found.keys()
        return {result.setup.game_id for result in found.values()}

    async def _set_aside(self) -> set[int]:
        return set(map(int, await self._store.call("HKEYS", KEPT_RESULTS)))

    async def _find_gaps(self) -> set[int]:
        log = self._results.log
        if not await log.count_lost():
            return set()
        gaps, after, last = set[int](), 0, log.number((await log.trimmed()).position)
        async for position, _ in self._results.entries(until=last):
            gaps.update(range(after + 1, position))
            after = position
        return {*gaps, *range(after + 1, last + 1)} - await self._set_aside()
