"""A season's stored standings, which follow the log of results. They hold ids, and no names."""

import hashlib
from collections.abc import Sequence

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.season_pb2 import Season, SeasonStanding
from femhundre_services.store.projections.projection import Projection, Write
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import RESULTS_KEY

_READ = Script(__package__, "standings")
_POINTS_BELOW_A_WIN = 2**32


def standings_keys(season: Season) -> tuple[str, str]:
    """They depend on which games count, so a season that is changed is counted anew from the first result."""
    counted = f"{season.start_time.seconds} {season.end_time.seconds} {season.private_tables}"
    prefix = f"fh:{{results}}:season:{season.season_id}:{hashlib.sha256(counted.encode()).hexdigest()[:12]}"
    return f"{prefix}:tallies", f"{prefix}:ranking"


class Standings(Projection):
    def __init__(self, store: Store, season: Season) -> None:
        super().__init__(store, RESULTS_KEY, *standings_keys(season))
        self.season = season

    async def read(self, player_ids: Sequence[str]) -> list[Tally]:
        stored = await self.store.call("HMGET", self.keys[0], *player_ids) if player_ids else []
        return [Tally.FromString(tally or b"") for tally in stored]

    def put(self, player_id: str, tally: Tally) -> list[Write]:
        """The score is negative, so that the best come first."""
        score = -(tally.wins * _POINTS_BELOW_A_WIN + tally.points)
        return [
            Write(self.keys[0], player_id, tally.SerializeToString()),
            Write(self.keys[1], player_id, score),
        ]

    async def lines(self, skip: int = 0, count: int | None = None) -> list[SeasonStanding]:
        """Best first, and without names."""
        return await self._lines(skip, -1 if count is None else skip + count - 1)

    async def line_of(self, player_id: str) -> SeasonStanding | None:
        return next(iter(await self._lines(player_id)), None)

    async def _lines(self, *which: int | str) -> list[SeasonStanding]:
        lines = []
        for rank, player_id, stored in await self.store.run(_READ, self.keys, which):
            tally = Tally.FromString(stored or b"")
            lines.append(
                SeasonStanding(
                    rank=rank,
                    player_id=player_id.decode(),
                    wins=tally.wins,
                    points=tally.points,
                    games=tally.games,
                )
            )
        return lines
