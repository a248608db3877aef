"""The log of results, which fixes the order in which games count towards ratings."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import suppress
from copy import copy

from google.protobuf.message import DecodeError

from femhundre.v1.result_pb2 import GameResult
from femhundre_log.files.erased import erase_seats
from femhundre_services.store.log import Entry, Log
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key
from femhundre_services.store.redis.script import Script

_ADD = Script(__package__, "add_result")
_READ = Script(__package__, "results")
RESULTS_KEY, GAMES_WITH_RESULTS, _UNRATED = (f"fh:{{results}}:{name}" for name in ("log", "games", "unrated"))
_ERASED = "fh:{results}:erased"
RESULTS_CHANNEL = "fh:results"


def _number(position: str) -> int:
    return int(position.partition("-")[0])


def players_of(result: GameResult) -> list[str]:
    return [occupant.player_id for occupant in result.setup.seats if occupant.player_id]


def is_well_formed(result: GameResult) -> bool:
    """Whether it has one outcome for each seat, and no player in two seats."""
    players = players_of(result)
    return len(result.seats) == len(result.setup.seats) >= 2 and len(set(players)) == len(players)


def parse_result(stored: bytes) -> GameResult | None:
    """None if it is damaged."""
    with suppress(DecodeError):
        if is_well_formed(result := GameResult.FromString(stored)):
            return result
    return None


def sound_results(entries: Mapping[int, bytes]) -> dict[int, GameResult]:
    return {position: result for position, stored in entries.items() if (result := parse_result(stored))}


def parsed(entry: Entry) -> tuple[int, GameResult | None]:
    return _number(entry.position), parse_result(entry.value)


class ResultLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.log = Log(store, RESULTS_KEY)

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

    async def page(self, after: int, count: int) -> list[tuple[int, GameResult | None]]:
        """Results with their positions, which rise from 1, may have gaps, and are never given out twice."""
        return list(map(parsed, await self.log.page(after, count)))

    def entries(self, until: int | str = "+") -> AsyncIterator[tuple[int, GameResult | None]]:
        return (parsed(entry) async for entry in self.log.entries(until=until))

    async def stored(self, first: int, count: int) -> list[tuple[int, bytes]]:
        """Undecoded results from a position on, once they are on as many replicas as writes wait for."""
        entries = await self._store.run(_READ, [RESULTS_KEY], [first, count], replicated=True)
        return [(_number(entry.decode()), fields[1]) for entry, fields in entries]

    async def last_position(self) -> int:
        return _number(await self.log.last_position())

    async def unreported(self, partition: int, game_ids: list[str]) -> list[str]:
        """Those of a partition's games that have no result, and no deadline at which to report one."""
        # A game keeps its deadline until its result is stored, so the deadlines are read first.
        dues = await self._store.call("ZMSCORE", partition_key(partition, "deadlines"), *game_ids)
        known = await self._store.call("SMISMEMBER", GAMES_WITH_RESULTS, *game_ids)
        return [game for game, due, has in zip(game_ids, dues, known, strict=True) if due is None and not has]

    async def game_ids(self) -> set[str]:
        return await self._store.members(GAMES_WITH_RESULTS)

    async def games_of_damaged_results(self, also: int = 0) -> set[str]:
        """The games that have had a result, and have no sound one. That at position `also` is not sound."""
        # Read before the log, so that a result that is added meanwhile is not taken for a lost one.
        game_ids = await self.game_ids()
        return game_ids - {r.setup.game_id async for position, r in self.entries() if r and position != also}

    async def has(self, game_id: str) -> bool:
        return bool(await self._store.call("SISMEMBER", GAMES_WITH_RESULTS, game_id))

    async def count(self) -> int:
        return int(await self._store.call("XLEN", RESULTS_KEY))

    async def mark_unrated(self, game_id: str) -> None:
        """Keep a game that comes from elsewhere out of the ratings, whenever it ends."""
        await self._store.call("SADD", _UNRATED, game_id)

    async def is_marked_unrated(self, game_id: str) -> bool:
        return bool(await self._store.call("SISMEMBER", _UNRATED, game_id))
