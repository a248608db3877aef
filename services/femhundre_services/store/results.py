"""The log of results, which fixes the order in which games count towards ratings."""

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.connection import Store
from femhundre_services.store.script import Script

_ADD = Script(__package__, "add_result")
RESULTS_KEY, _GAMES, _UNRATED = (f"fh:{{results}}:{name}" for name in ("log", "games", "unrated"))
RESULTS_CHANNEL = "fh:results"


class ResultLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add(self, result: GameResult) -> bool:
        """Append a result, as unrated if its game is marked so. False if the game has one already."""
        if result.rated and await self.is_marked_unrated(result.setup.game_id):
            result.rated = False
        arguments: list[str | bytes] = [result.setup.game_id, result.SerializeToString(), RESULTS_CHANNEL]
        return bool(await self._store.run(_ADD, [RESULTS_KEY, _GAMES], arguments))

    async def page(self, after: int, count: int) -> list[tuple[int, GameResult]]:
        """Results with their positions, which count from 1 with no gap."""
        entries = await self._store.call("XRANGE", RESULTS_KEY, after + 1, "+", "COUNT", count)
        return [
            (int(entry.partition(b"-")[0]), GameResult.FromString(fields[1])) for entry, fields in entries
        ]

    async def lacking(self, game_ids: list[str]) -> list[str]:
        """Those of the games that have no result."""
        known = await self._store.call("SMISMEMBER", _GAMES, *game_ids) if game_ids else []
        return [game_id for game_id, has in zip(game_ids, known, strict=True) if not has]

    async def count(self) -> int:
        return int(await self._store.call("XLEN", RESULTS_KEY))

    async def mark_unrated(self, game_id: str) -> None:
        """Keep a game that comes from elsewhere out of the ratings, whenever it ends."""
        await self._store.call("SADD", _UNRATED, game_id)

    async def is_marked_unrated(self, game_id: str) -> bool:
        return bool(await self._store.call("SISMEMBER", _UNRATED, game_id))
