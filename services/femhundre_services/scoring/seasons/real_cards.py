"""Standings with the games with real cards in them, which are ranked once for all readers."""

import asyncio
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.season_pb2 import SeasonStanding
from femhundre_services.runtime.process import Part, Process
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.shared.pad_results import revision_of_rows

_SEASONS_CACHED = 16


@dataclass
class _Ranking:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    sums: dict[str, Tally] = field(default_factory=dict)
    sums_as_of: bytes | None = None
    lines: list[SeasonStanding] = field(default_factory=list)
    lines_as_of: Hashable = None


class Rankings(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        # A season that is changed gets other keys.
        self._ranking = lru_cache(_SEASONS_CACHED)(lambda keys: _Ranking())

    async def page(
        self, standings: Standings, skip: int, count: int, player_id: str
    ) -> tuple[list[SeasonStanding], SeasonStanding | None]:
        """Some lines, best first and without names, and that player's own."""
        if not (standings.season.real_cards and await revision_of_rows(self.store)):
            return await standings.page(skip, count, player_id)
        lines = await self._lines(standings)
        own = next((copy(line) for line in lines if line.player_id == player_id), None)
        return list(map(copy, lines[skip : skip + count])), own

    async def _lines(self, standings: Standings) -> list[SeasonStanding]:
        ranking = self._ranking(tuple(standings.keys))
        async with ranking.lock:
            revision, checkpoint = await revision_of_rows(self.store), await standings.checkpoint()
            if ranking.sums_as_of != revision:
                ranking.sums, ranking.sums_as_of = await standings.real_cards(), revision
            if ranking.lines_as_of != (revision, checkpoint):
                ranking.lines = [line async for lines in standings.all_lines(ranking.sums) for line in lines]
                ranking.lines_as_of = revision, checkpoint
            return ranking.lines
