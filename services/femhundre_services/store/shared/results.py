"""The log of results, which fixes the order in which games count towards ratings."""

from collections.abc import Collection
from copy import copy

from femhundre.v1.result_pb2 import GameResult
from femhundre_log.files.erased import erase_seats
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key
from femhundre_services.store.redis.script import Script

_ADD = Script(__package__, "add_result")
_READ = Script(__package__, "results")
RESULTS_KEY, GAMES_WITH_RESULTS, _UNRATED = (f"fh:{{results}}:{name}" for name in ("log", "games", "unrated"))
_ERASED = "fh:{results}:erased"
RESULTS_CHANNEL = "fh:results"


def _position(entry_id: bytes) -> int:
    return int(entry_id.partition(b"-")[0])


class ResultLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add(self, result: GameResult) -> bool:
        """Append a result, as unrated if its game is marked so. False if the game has one already."""
        if result.rated and await self.is_marked_unrated(result.setup.game_id):
            result.rated = False
        while True:
            arguments: list[str | bytes] = [result.setup.game_id, result.SerializeToString(), RESULTS_CHANNEL]
            arguments += (seat.player_id for seat in result.setup.seats if seat.player_id and not seat.erased)
            reply = await self._store.run(_ADD, [RESULTS_KEY, GAMES_WITH_RESULTS, _ERASED], arguments)
            if isinstance(reply, int):
                return bool(reply)
            result = copy(result)
            erase_seats(result.setup, {reply.decode()})

    async def leave_out_names(self, player_ids: Collection[str]) -> None:
        """From now on these players are erased in each new result, even one made from a stale cache."""
        await self._store.call("SADD", _ERASED, *player_ids)

    async def page(self, after: int, count: int, until: int | None = None) -> list[tuple[int, GameResult]]:
        """Results with their positions, which rise from 1, may have gaps, and are never given out twice."""
        return [
            (position, GameResult.FromString(r)) for position, r in await self.undecoded(after, count, until)
        ]

    async def undecoded(self, after: int, count: int, until: int | None = None) -> list[tuple[int, bytes]]:
        last = "+" if until is None else until
        entries = await self._store.call("XRANGE", RESULTS_KEY, after + 1, last, "COUNT", count)
        return [(_position(entry), fields[1]) for entry, fields in entries]

    async def stored(self, first: int, count: int) -> list[tuple[int, bytes]]:
        """Undecoded results from a position on, once they are on as many replicas as writes wait for."""
        entries = await self._store.run(_READ, [RESULTS_KEY], [first, count], replicated=True)
        return [(_position(entry), fields[1]) for entry, fields in entries]

    async def last_position(self) -> int:
        entries = await self._store.call("XREVRANGE", RESULTS_KEY, "+", "-", "COUNT", 1)
        return _position(entries[0][0]) if entries else 0

    async def unreported(self, partition: int, game_ids: list[str]) -> list[str]:
        """Those of a partition's games that have no result, and no deadline at which to report one."""
        # A game keeps its deadline until its result is stored, so the deadlines are read first.
        dues = await self._store.call("ZMSCORE", partition_key(partition, "deadlines"), *game_ids)
        known = await self._store.call("SMISMEMBER", GAMES_WITH_RESULTS, *game_ids)
        return [game for game, due, has in zip(game_ids, dues, known, strict=True) if due is None and not has]

    async def game_ids(self) -> set[str]:
        return {game_id.decode() for game_id in await self._store.call("SMEMBERS", GAMES_WITH_RESULTS)}

    async def has(self, game_id: str) -> bool:
        return bool(await self._store.call("SISMEMBER", GAMES_WITH_RESULTS, game_id))

    async def count(self) -> int:
        return int(await self._store.call("XLEN", RESULTS_KEY))

    async def mark_unrated(self, game_id: str) -> None:
        """Keep a game that comes from elsewhere out of the ratings, whenever it ends."""
        await self._store.call("SADD", _UNRATED, game_id)

    async def is_marked_unrated(self, game_id: str) -> bool:
        return bool(await self._store.call("SISMEMBER", _UNRATED, game_id))
