"""Fills a store or its archive with a few real games under many ids, far faster than playing them would."""

import asyncio
import secrets
import time
import zlib
from collections.abc import Sequence
from copy import copy
from functools import partial
from itertools import cycle, islice

from sqlalchemy import Connection

from bench.games import ended_game
from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.table.result import result_of
from femhundre_services.game.play.commits import append_of
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.schema import LOGS
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.games import Append, GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import GameBuilder

SECONDS_APART = 30
_REAL_GAMES = 20
_AT_ONCE = 500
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

    def append(self, game_id: str) -> Append:
        first = copy(self.commits[0])
        first.events[0].game_started.setup.game_id = game_id
        return append_of(game_id, [first, *self.commits[1:]], None, self._game, None)


async def real_games(store: Store, target: int = 500) -> list[Original]:
    return [Original(await ended_game(store, target)) for _ in range(_REAL_GAMES)]


async def store_logs(store: Store, originals: Sequence[Original], count: int) -> list[GameResult]:
    """Put whole games in Redis. The archiver leaves them there until their results are added."""
    logs, sources = GameLogs(store), list(islice(cycle(originals), count))
    results = [source.copy(time.time()) for source in sources]
    appends = (s.append(result.setup.game_id) for s, result in zip(sources, results, strict=True))
    assert all(await asyncio.gather(*map(logs.append, appends)))
    return results


async def fill_archive(store: Store, originals: Sequence[Original], count: int) -> list[GameResult]:
    """The games end SECONDS_APART. As in an import, their logs go straight to the archive."""
    results, now = [], time.time()
    for start in range(0, count, _AT_ONCE):
        numbers = range(start, min(start + _AT_ONCE, count))
        sources = [originals[number % len(originals)] for number in numbers]
        copies = [s.copy(now - (count - n) * SECONDS_APART) for s, n in zip(sources, numbers, strict=True)]
        by_id = {result.setup.game_id: source for result, source in zip(copies, sources, strict=True)}
        await write_archive(store, partial(_insert_logs, by_id))
        await ResultLog(store).add_all(copies)
        assert not await Archiver(store).move(list(by_id))
        results += copies
    return results


def _insert_logs(sources: dict[str, Original], connection: Connection) -> None:
    rows = [{"game_id": game_id, "commits": each.compressed(game_id)} for game_id, each in sources.items()]
    with writing(connection):
        connection.execute(LOGS.insert(), rows)
