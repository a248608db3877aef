"""A season's stored standings, which follow the log of results. They hold ids, and no names."""

import heapq
from collections.abc import AsyncIterator
from functools import partial
from itertools import islice
from typing import Self

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.season_pb2 import Season, SeasonRecord, SeasonStanding
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.scoring.ratings.tallies import ByPlayer
from femhundre_services.scoring.seasons.counting import count_in_season, counts_in, people_of
from femhundre_services.scoring.seasons.records import SeasonRecords, standings_keys
from femhundre_services.store.archive import pad_rows
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.projections.projection import (
    CHECKPOINT_FIELD,
    CatchUp,
    Changes,
    Entries,
    Problem,
    Report,
    Write,
)
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.game_results import sound_results
from femhundre_services.store.shared.pad_results import add_sums, has_pad_results
from femhundre_services.store.shared.results import ResultLog

_READ = Script(__package__, "standings")
_COUNTED_AT_ONCE = 100
_POINTS_BELOW_A_WIN = 2**32
_MOST_POINTS = 2**31 - 1  # what a line can hold
_LINES_AT_ONCE = 100


def _order(tally: Tally) -> int:
    """The best come first."""
    return -(tally.wins * _POINTS_BELOW_A_WIN + tally.points)


def _line(rank: int, player_id: bytes, stored: bytes | None) -> SeasonStanding:
    tally = Tally.FromString(stored or b"")
    points = max(-_MOST_POINTS, min(tally.points, _MOST_POINTS))
    return SeasonStanding(
        rank=rank, player_id=player_id.decode(), wins=tally.wins, points=points, games=tally.games
    )


class Standings(ByPlayer):
    adds_to_lag = False  # A read counts the rest itself, so nobody waits for the projector.

    def __init__(self, store: Store, season: Season) -> None:
        super().__init__(store, *standings_keys(SeasonRecord(season=season)))
        self.season = season

    @staticmethod
    async def current(store: Store, season_id: str) -> "Standings":
        """With every result that is stored by now."""
        while True:
            standings = Standings(store, await SeasonRecords(store).season(season_id))
            counted, last = (await standings.checkpoint()).position, await ResultLog(store).last_position()
            while counted < last:
                until = min(counted + _COUNTED_AT_ONCE, last)
                counted = max((await Consumer(standings).catch_up(until)).position, until)
                await give_way()
            if not await standings.is_outdated():
                return standings

    async def project(self, entries: Entries) -> Changes:
        found = [result for result in sound_results(entries).values() if counts_in(self.season, result)]
        imported = await self.results.marked_unrated([result.setup.game_id for result in found])
        results = [result for result in found if result.setup.game_id not in imported]
        tallies = await self.of_players_in(results)
        writes: list[Write] = []
        for result in results:
            count_in_season(result, tallies)
        for player in {player for result in results for player in people_of(result)}:
            writes += (
                self.put(player, tallies[player]),
                Write(self.keys[1], player, _order(tallies[player])),
            )
        return writes, []

    async def is_outdated(self) -> bool:
        """Whether the season has been changed or deleted."""
        return self.keys != standings_keys(await SeasonRecords(self.store).get(self.season.season_id))

    async def after_write(self) -> None:
        if not self.draft_name and await self.is_outdated():
            await self.store.call("UNLINK", *self.keys)

    async def compare(self, draft: Self, catch_up: CatchUp, differs: Report) -> None:
        found: list[Problem] = []
        await super().compare(draft, catch_up, found.append)
        # A season that is changed meanwhile loses these standings, and that is no difference.
        if found and not await self.is_outdated():
            differs(Problem("season", self.season.season_id, "its standings do not follow from the results"))

    async def lines(self, skip: int = 0, count: int | None = None) -> list[SeasonStanding]:
        return (await self.page(skip, count, ""))[0]

    async def page(
        self, skip: int, count: int | None, player_id: str
    ) -> tuple[list[SeasonStanding], SeasonStanding | None]:
        """Some lines, best first and without names, and that player's own. They lack real cards."""
        lines = await self._lines(skip, -1 if count is None else skip + count - 1)
        return lines, next(iter(await self._lines(player_id)), None)

    async def _lines(self, *which: int | str) -> list[SeasonStanding]:
        return [_line(*found) for found in await self.store.run(_READ, self.keys, which)]

    async def real_cards(self) -> dict[str, Tally]:
        """These games can be corrected at any time, so their sums are never stored here."""
        if not (self.season.real_cards and await has_pad_results(self.store)):
            return {}
        since, before = self.season.start_time.seconds, self.season.end_time.seconds
        return await self.store.archive.run(partial(pad_rows.confirmed_sums, since=since, before=before))

    async def all_lines(self, more: dict[str, Tally]) -> AsyncIterator[list[SeasonStanding]]:
        """In pages. They are ranked here, since a player who rose between two `lines` would be missed."""

        def entry(player: bytes, stored: bytes) -> tuple[int, bytes, bytes]:
            tally = add_sums(Tally.FromString(stored), more.get(player.decode()) or Tally())
            return _order(tally), player, tally.SerializeToString()

        cursor, seen, runs = b"", {CHECKPOINT_FIELD.encode()}, []
        while cursor != b"0":
            cursor, fields = await self.store.call(
                "HSCAN", self.keys[0], cursor or 0, "COUNT", _LINES_AT_ONCE
            )
            new = [each for each in zip(fields[::2], fields[1::2], strict=True) if each[0] not in seen]
            runs.append(sorted(entry(*each) for each in new))
            seen.update(fields[::2])
            await give_way()
        others = iter({player.encode() for player in more} - seen)
        while run := sorted(entry(player, b"") for player in islice(others, _LINES_AT_ONCE)):
            runs.append(run)
            await give_way()
        ranked, rank, last = enumerate(heapq.merge(*runs), 1), 0, None
        while page := list(islice(ranked, _LINES_AT_ONCE)):
            lines = []
            for place, (order, player_id, stored) in page:
                rank, last = rank if order == last else place, order
                lines.append(_line(rank, player_id, stored))
            yield lines
            await give_way()
