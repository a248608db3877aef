"""Fills a store and its archive with archived games, far faster than playing and moving them would.

A few real games stand under many ids. Each leaves in Redis what an archived game does.
"""

import asyncio
import secrets
import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from femhundre_services.store.archive.marks import save_archived_position
from sqlalchemy import Connection, bindparam

from bench.games import ended_game
from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.table.result import result_of
from femhundre_services.game.play.commits import append_of
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.archive import rows
from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.schema import LOGS
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.projections.projection import Changes, Entries
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import ARCHIVED, partition_key, partition_of
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.games import GameLogs, Head
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import GameBuilder

SECONDS_APART = 30
_REAL_GAMES = 20
_AT_ONCE = 1000
_ZLIB_HEADER = b"\x78\x9c"


def _deflated(data: bytes, ending: int) -> bytes:
    compressor = zlib.compressobj(wbits=-15)
    return compressor.compress(data) + compressor.flush(ending)


class Original:
    """A real game. Only its first commit names it, so the rest of its log is compressed once."""

    def __init__(self, built: GameBuilder) -> None:
        self.commits, self._game = built.commits, built.game
        self._result = result_of(built.game)
        self._rest = ArchivedLog(
            commits=[c.SerializeToString() for c in self.commits[1:]]
        ).SerializeToString()
        self._deflated_rest = _deflated(self._rest, zlib.Z_FINISH)

    def copy(self, end: float) -> GameResult:
        """The result of the same game under a new id, as if it had ended at that Unix time."""
        result = GameResult()
        result.CopyFrom(self._result)
        result.setup.game_id = secrets.token_hex(16)
        result.end_time.FromMilliseconds(int(end * 1000))
        return result

    def compressed(self, game_id: str) -> bytes:
        self.commits[0].events[0].game_started.setup.game_id = game_id
        first = ArchivedLog(commits=[self.commits[0].SerializeToString()]).SerializeToString()
        checksum = zlib.adler32(self._rest, zlib.adler32(first)).to_bytes(4)
        return _ZLIB_HEADER + _deflated(first, zlib.Z_FULL_FLUSH) + self._deflated_rest + checksum

    async def store_log(self, logs: GameLogs) -> GameResult:
        """Put a whole copy in Redis. The archiver leaves it there until its result is added."""
        game_id = (result := self.copy(time.time())).setup.game_id
        self.commits[0].events[0].game_started.setup.game_id = game_id
        await logs.append(append_of(game_id, self.commits, None, self._game, None))
        return result


async def real_games(store: Store) -> list[Original]:
    return [Original(await ended_game(store)) for _ in range(_REAL_GAMES)]


async def fill_archive(store: Store, originals: Sequence[Original], count: int) -> list[GameResult]:
    """Archive that many games in an empty store, ending SECONDS_APART. Pass the answer to `add_results`."""
    assert store.archive
    # The first one is moved by the archiver, which ties the archive to the store.
    await ResultLog(store).add(first := await originals[0].store_log(GameLogs(store)))
    await Archiver(store, store.archive, lambda *_: None).move_all()
    results, now = [first], time.time()
    for start in range(1, count, _AT_ONCE):
        numbers = range(start, min(start + _AT_ONCE, count))
        sources = [originals[number % len(originals)] for number in numbers]
        copies = [s.copy(now - (count - n) * SECONDS_APART) for s, n in zip(sources, numbers, strict=True)]
        stored = store.archive.run(partial(_insert, start + 1, sources, copies), 120)
        await asyncio.gather(stored, _mark_as_moved(store, start + 1, sources, copies))
        results += copies
    for partition in range(store.partitions):
        await Consumer(_NoSheets(GameLogs(store), partition), print).catch_up()
    return results


async def add_results(store: Store, results: Sequence[GameResult]) -> None:
    """This is a step of its own, so that a scoring service can count the results meanwhile."""
    log = ResultLog(store)
    for start in range(0, len(results), _AT_ONCE):
        await asyncio.gather(*map(log.add, results[start : start + _AT_ONCE]))
    ((position, last),) = await log.page(len(results) - 1, 1)
    await save_archived_position(store, position, last.setup.game_id)


async def _mark_as_moved(store: Store, first: int, sources: list[Original], copies: list[GameResult]) -> None:
    """What append.lua and evict.lua leave of a game: its place in a partition's feed, and its head."""
    places, heads = defaultdict(list), defaultdict(list)
    for position, (source, result) in enumerate(zip(sources, copies, strict=True), first):
        partition = partition_of(game_id := result.setup.game_id, store.partitions)
        places[partition_key(partition, "feed")] += position, game_id
        heads[partition_key(partition, ARCHIVED)] += game_id, Head.of(source.commits[-1]).entry_id()
    writes = [("ZADD", key, *fields) for key, fields in places.items()]
    writes += [("HSET", key, *fields) for key, fields in heads.items()]
    await asyncio.gather(*(store.call(*write) for write in writes))


class _NoSheets(Sheets):
    """Scoring would have made each game's sheet, and the archiver would have removed it."""

    async def project(self, entries: Entries) -> Changes:
        return [], []


def _insert(position: int, sources: list[Original], copies: list[GameResult], connection: Connection) -> None:
    start = [sources[0].commits[0].SerializeToString()]  # until the whole logs replace it below
    rows.put(connection, [rows.EndedGame(at, result, start) for at, result in enumerate(copies, position)])
    ids = [result.setup.game_id for result in copies]
    logs = [{"id": game, "commits": s.compressed(game)} for s, game in zip(sources, ids, strict=True)]
    with writing(connection):
        connection.execute(LOGS.update().where(LOGS.c.game_id == bindparam("id")), logs)
