"""The players' stored tallies, the leaderboard and the histories, which follow the log of results."""

from collections.abc import Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import Rating, Standing
from femhundre_services.store.projections.projection import Projection, Write
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import RESULTS_KEY

_LEADERBOARD = Script(__package__, "leaderboard")
_HISTORY = Script(__package__, "history")
_UNRATED_SKILL = 25.0
_PROVISIONAL_GAMES = 10
_WALKOUT_SECONDS = 24 * 3600
KEYS = ("fh:{results}:tallies", "fh:{results}:leaderboard", "fh:{results}:history")


def history_member(player_id: str, position: int) -> str:
    return f"{player_id}:{position:012d}"


def skill_of(tally: Tally) -> float:
    """The estimated skill, which the lobby matches by: OpenSkill's mu."""
    return tally.rating.mu if tally.rating.games else _UNRATED_SKILL


def shown_rating(tally: Tally) -> Rating:
    """Whether a rating is provisional is not stored, so the threshold can change without a rebuild."""
    rating = Rating(provisional=tally.rating.games < _PROVISIONAL_GAMES)
    rating.MergeFrom(tally.rating)
    return rating


def recent_walkouts(tally: Tally, now: float) -> list[int]:
    return [time for time in tally.walkouts if now - time < _WALKOUT_SECONDS]


class _ByPlayer(Projection):
    async def read(self, player_ids: Sequence[str]) -> list[Tally]:
        """An empty tally stands for a player who has finished no game."""
        stored = await self.store.call("HMGET", self.keys[0], *player_ids) if player_ids else []
        return [Tally.FromString(tally or b"") for tally in stored]


class PublicTallies(_ByPlayer):
    """The sums over public games alone, which is what others see of a player. It holds no ratings."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, RESULTS_KEY, "fh:{results}:public-tallies")

    def put(self, player_id: str, tally: Tally) -> Write:
        return Write(self.keys[0], player_id, tally.SerializeToString())


class Tallies(_ByPlayer):
    def __init__(self, store: Store) -> None:
        super().__init__(store, RESULTS_KEY, *KEYS)

    def put(self, player_id: str, tally: Tally) -> list[Write]:
        """Also ranks a rated player. The score is the ordinal's negative, so that the best come first."""
        rank = [Write(self.keys[1], player_id, -tally.rating.ordinal)] if tally.rating.games else []
        return [Write(self.keys[0], player_id, tally.SerializeToString()), *rank]

    def add_to_history(self, player_id: str, position: int) -> Write:
        return Write(self.keys[2], history_member(player_id, position), 0)

    async def leaderboard(self, skip: int, count: int) -> list[Standing]:
        """The lines, best first and without names."""
        lines = await self.store.run(_LEADERBOARD, [self.keys[1], self.keys[0]], [skip, skip + count - 1])
        return [
            Standing(
                rank=rank, player_id=player_id.decode(), rating=shown_rating(Tally.FromString(tally or b""))
            )
            for rank, (player_id, tally) in enumerate(lines, skip + 1)
        ]

    async def rank(self, player_id: str) -> int:
        """The position on the leaderboard, from 1, or 0 for a player who is not on it."""
        index = await self.store.call("ZRANK", self.keys[1], player_id)
        return 0 if index is None else int(index) + 1

    async def history(self, player_id: str, before: int, count: int) -> list[tuple[int, GameResult]]:
        """A player's results with their positions, newest first. A `before` of 0 starts at the end."""
        upper = history_member(player_id, before) if before else f"{player_id};"
        bounds = f"({upper}", f"({player_id}:"
        results = []
        for position, stored in await self.store.run(_HISTORY, [self.keys[2], self.source], [*bounds, count]):
            with suppress(DecodeError):
                results.append((int(position), GameResult.FromString(stored)))
        return results
