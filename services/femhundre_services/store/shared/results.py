"""The log of results, which fixes the order in which games count towards ratings."""

import asyncio
import math
from collections.abc import AsyncIterator, Collection, Sequence
from copy import copy
from functools import partial

from sqlalchemy import Connection

from femhundre.v1.result_pb2 import GameResult
from femhundre_log.files.erased import erase_seats
from femhundre_services.store import clock
from femhundre_services.store.archive import log_rows, result_rows
from femhundre_services.store.archive.schema import RESULTS
from femhundre_services.store.log import Entry
from femhundre_services.store.long_log import LongLog
from femhundre_services.store.projections.projection import CHECKPOINT_FIELD, Checkpoint
from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.keys import HEX_ID, INBOX_CHANNEL, partition_key, stream_key
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.game_results import parse_result

_ADD = Script(__package__, "add_results")
_FORGET = Script(__package__, "forget_games")
RESULTS_KEY, RECORDED_KEY = "fh:{results}:log", "fh:{results}:recorded"
WAITING = "fh:{results}:waiting"
"""The games that have a result and have yet to move to the archive, by the time at which each ended."""
UNRATED, _ERASED = "fh:{results}:unrated", "fh:{results}:erased"
_DEPARTURES = "fh:{results}:departures"
"""Rises whenever games leave `WAITING`."""
KEPT_RESULTS = "fh:{results}:aside"
"""By position, the damaged results that an operator has taken out of the log."""
RESULTS_CHANNEL = "fh:results"
_IDS_AT_ONCE = 1000


class _Entries(LongLog):
    table = RESULTS

    def put(self, connection: Connection, after: int, entries: dict[int, bytes]) -> None:
        result_rows.record(connection, entries)

    def name_of(self, value: bytes) -> str:
        return result.setup.game_id if (result := parse_result(value)) else ""


class ResultLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.log = _Entries(store, RESULTS_KEY)

    async def add(self, result: GameResult) -> bool:
        """Append a result, as unrated if its game is marked so. False if the game has one already."""
        return (await self.add_all([result], are_live=True))[0]

    async def add_all(self, results: Sequence[GameResult], *, are_live: bool = False) -> list[bool]:
        """`add` for several in their order. With `are_live`, games that are in Redis need no archive."""
        results, store = list(map(copy, results)), self._store
        game_ids = [result.setup.game_id for result in results]
        unrated = await self.marked_in_redis(game_ids)
        for result in results:
            result.rated &= result.setup.game_id not in unrated
        while True:
            departures = await store.call("GET", _DEPARTURES) or b""
            known: Collection[str] = ()
            if departures:
                known = await self.positions(await self._not_in_redis(game_ids) if are_live else game_ids)
            new = [result for result in results if result.setup.game_id not in known]
            arguments: list[Argument] = [departures, RESULTS_CHANNEL, INBOX_CHANNEL]
            for result in new:
                named = " ".join(seat.player_id for seat in result.setup.seats if not seat.erased)
                # An imported game may claim to end in the future.
                ended = min(result.end_time.seconds, int(clock.seconds()))
                arguments += (result.setup.game_id, result.SerializeToString(), ended, named)
            reply = await store.run(_ADD, [RESULTS_KEY, WAITING, _ERASED, _DEPARTURES], arguments)
            if isinstance(reply, list):
                added = iter(reply)
                return [game_id not in known and bool(next(added)) for game_id in game_ids]
            for result in results if reply else ():
                erase_seats(result.setup, {reply.decode()})

    async def _not_in_redis(self, game_ids: Sequence[str]) -> list[str]:
        keys = (stream_key(game_id, self._store.partitions) for game_id in game_ids)
        kinds = await asyncio.gather(*(self._store.call("TYPE", key) for key in keys))
        return [game_id for game_id, kind in zip(game_ids, kinds, strict=True) if kind != b"stream"]

    async def leave_out_names(self, player_ids: Collection[str]) -> None:
        """From now on these players are erased in each new result, even one made from a stale cache."""
        await self._store.call("SADD", _ERASED, *player_ids)

    def _parsed(self, entry: Entry) -> tuple[int, GameResult | None]:
        return self.log.number(entry.position), parse_result(entry.value)

    async def page(self, after: int, count: int) -> list[tuple[int, GameResult | None]]:
        """Results with their positions, which rise from 1, may have gaps, and are never given out twice."""
        return list(map(self._parsed, await self.log.page(after, count)))

    def entries(self, after: int = 0, until: int | str = "+") -> AsyncIterator[tuple[int, GameResult | None]]:
        return (self._parsed(entry) async for entry in self.log.entries(after, until))

    async def stored(self, first: int, count: int) -> list[tuple[int, bytes]]:
        """Undecoded results from a position on, once they are on as many replicas as writes wait for."""
        entries = await self.log.page(first - 1, count, replicated=True)
        return [(self.log.number(position), value) for position, value in entries]

    async def last_position(self) -> int:
        return self.log.number(await self.log.last_position())

    async def count(self) -> int:
        return await self.log.count()

    async def recorded(self) -> int:
        """The position up to which the archive has the results. Its rows past that do not count."""
        checkpoint = Checkpoint.parse(await self._store.call("HGET", RECORDED_KEY, CHECKPOINT_FIELD))
        return max(checkpoint.position, self.log.number((await self.log.trimmed()).position))

    async def positions(self, game_ids: Collection[str]) -> dict[str, int]:
        """Of those of the games whose results are recorded in the archive."""
        if not (game_ids and (until := await self.recorded())):
            return {}
        return await self._store.archive.run(
            partial(result_rows.positions_of, game_ids=game_ids, until=until)
        )

    async def game_ids(self, until: int) -> AsyncIterator[str]:
        """The games that have a result up to a position, in that order."""
        after, recorded = 0, min(await self.recorded(), until)
        while after < recorded and (
            page := await self._store.archive.run(
                partial(result_rows.games_between, after=after, until=recorded, count=_IDS_AT_ONCE)
            )
        ):
            for after, game_id in page:  # noqa: B007 (the next page follows the last)
                yield game_id
        async for _, result in self.entries(recorded, until):
            if result and HEX_ID.fullmatch(result.setup.game_id):
                yield result.setup.game_id

    async def waiting(self, until: float = math.inf, count: int = -1) -> dict[str, float]:
        """The first games that have yet to move, each with the Unix time at which it ended."""
        found = await self._store.call(
            "ZRANGE", WAITING, "-inf", until, "BYSCORE", "LIMIT", 0, count, "WITHSCORES"
        )
        return {game.decode(): float(time) for game, time in zip(found[::2], found[1::2], strict=True)}

    async def put_off(self, game_ids: Sequence[str], until: float) -> None:
        """Have waiting games count as ended at a later time, so that they hold up no others."""
        for game_id in game_ids:
            await self._store.call("ZADD", WAITING, "XX", until, game_id)

    async def count_waiting(self) -> int:
        return int(await self._store.call("ZCARD", WAITING))

    async def count_moved(self) -> int:
        return max(await self.count() - await self.count_waiting(), 0)

    async def _not_waiting(self, game_ids: Sequence[str]) -> list[str]:
        times = await self._store.call("ZMSCORE", WAITING, *game_ids) if game_ids else []
        return [game_id for game_id, time in zip(game_ids, times, strict=True) if time is None]

    async def forget(self, game_ids: Collection[str]) -> None:
        """Call it once the archive holds all that there is of these games."""
        if game_ids:
            await self._store.run(_FORGET, [WAITING, UNRATED, _DEPARTURES], list(game_ids), replicated=False)

    async def lacking(self, game_ids: Sequence[str]) -> list[str]:
        """Those of the games that have no result."""
        others = await self._not_waiting(game_ids)
        known = await self.positions(others)
        return [game_id for game_id in others if game_id not in known]

    async def has(self, game_id: str) -> bool:
        return not await self.lacking([game_id])

    async def unreported(self, partition: int, game_ids: list[str]) -> list[str]:
        """Those of a partition's games that have no result, and no deadline at which to report one."""
        # A game keeps its deadline until its result is stored, so the deadlines are read first.
        dues = await self._store.call("ZMSCORE", partition_key(partition, "deadlines"), *game_ids)
        return await self.lacking([game for game, due in zip(game_ids, dues, strict=True) if due is None])

    async def games_of_damaged_results(self, also: int = 0) -> set[str]:
        """The games that have had a result, and have no sound one. That at position `also` is not sound."""
        # Read before the log, so that a result that is added meanwhile is not taken for a lost one.
        game_ids = {*await self.waiting(), *[each async for each in self.game_ids(await self.recorded())]}
        return game_ids - {r.setup.game_id async for position, r in self.entries() if r and position != also}

    async def mark_unrated(self, *game_ids: str) -> None:
        """Keep games that come from elsewhere out of the ratings. Call it before they have results."""
        await self._store.call("SADD", UNRATED, *game_ids)

    async def marked_in_redis(self, game_ids: Sequence[str]) -> set[str]:
        marks = await self._store.call("SMISMEMBER", UNRATED, *game_ids) if game_ids else []
        return {game_id for game_id, is_marked in zip(game_ids, marks, strict=True) if is_marked}

    async def marked_unrated(self, game_ids: Sequence[str]) -> set[str]:
        # A mark moves with its game, so it is looked for in Redis first.
        marked = await self.marked_in_redis(game_ids)
        if (moved := await self._not_waiting(game_ids)) and await self._store.call("EXISTS", _DEPARTURES):
            marked |= await self._store.archive.run(partial(log_rows.unrated_among, game_ids=moved))
        return marked

    async def is_marked_unrated(self, game_id: str) -> bool:
        return bool(await self.marked_unrated([game_id]))
