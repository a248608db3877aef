"""The players' stored tallies and the leaderboard, which follow the log of results."""

from collections.abc import Iterable, Sequence

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import Standing
from femhundre_services.scoring.ratings.counting import add_to_sums, count, shown_rating
from femhundre_services.store.projections.projection import Changes, Entries, Problem, Write
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.game_results import is_private, players_of, sound_results
from femhundre_services.store.shared.recording import OfResults
from femhundre_services.store.shared.results import RESULTS_CHANNEL

_LEADERBOARD = Script(__package__, "leaderboard")
KEYS = ("fh:{results}:tallies", "fh:{results}:leaderboard")
PUBLIC_KEY = "fh:{results}:public-tallies"


class ByPlayer(OfResults):
    """A projection of the results with a tally for each player."""

    async def read(self, player_ids: Sequence[str]) -> list[Tally]:
        """An empty tally stands for a player who has finished no game."""
        stored = await self.store.call("HMGET", self.keys[0], *player_ids) if player_ids else []
        return [Tally.FromString(tally or b"") for tally in stored]

    async def of_players_in(self, results: Iterable[GameResult]) -> dict[str, Tally]:
        players = sorted({player for result in results for player in players_of(result)})
        return dict(zip(players, await self.read(players), strict=True))

    def put(self, player_id: str, tally: Tally) -> Write:
        return Write(self.keys[0], player_id, tally.SerializeToString())


class PublicTallies(ByPlayer):
    """The sums over public games alone, which is what others see of a player. It holds no ratings."""

    channel = RESULTS_CHANNEL

    def __init__(self, store: Store) -> None:
        super().__init__(store, PUBLIC_KEY)

    async def project(self, entries: Entries) -> Changes:
        results = [result for result in sound_results(entries).values() if not is_private(result.setup)]
        tallies = await self.of_players_in(results)
        for result in results:
            add_to_sums(result, tallies)
        return [self.put(player, tally) for player, tally in tallies.items() if tally.games], []


class Tallies(ByPlayer):
    channel, shows_progress = RESULTS_CHANNEL, True

    def __init__(self, store: Store) -> None:
        super().__init__(store, *KEYS)

    async def project(self, entries: Entries) -> Changes:
        """Every projection leaves a damaged result out, and this one reports it."""
        results = sound_results(entries)
        tallies = await self.of_players_in(results.values())
        for result in results.values():
            count(result, tallies)
        writes = [
            self.put(player, tally) for player, tally in tallies.items() if tally.games or tally.walkouts
        ]
        # The score is the ordinal's negative, so that the best come first.
        writes += [
            Write(self.keys[1], player, -t.rating.ordinal) for player, t in tallies.items() if t.rating.games
        ]
        damaged = sorted(entries.keys() - results.keys())
        return writes, [Problem("result", str(position), "it is not a game's result") for position in damaged]

    def wrong_entry(self, key: str, member: str) -> Problem:
        return super().wrong_entry(key, member)._replace(kind="player", id=member)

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
