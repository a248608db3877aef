"""Brings a stored score sheet up to the end of its game's log."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from google.protobuf.message import DecodeError
from redis.exceptions import ResponseError

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_log import LogError
from femhundre_services.scoring.sheet import enter
from femhundre_services.store.connection import Store
from femhundre_services.store.keys import stream_key

_PAGE = 1000
# In `femhundre up`, moves share the connections and the event loop with these reads.
_GAMES_AT_ONCE = 8


async def read_sheet(
    store: Store, game_id: str, stored: bytes | None, until: int | None = None
) -> ScoreSheet:
    """The sheet at the log's last commit, or the last one up to `until`. An unknown game's is empty.

    A stored sheet whose commit has left the log, as after a restore, is dropped and made again.
    """
    if stored:
        with suppress(DecodeError, LogError):
            return await _read_on(store, game_id, ScoreSheet.FromString(stored), until)
    return await _read_on(store, game_id, ScoreSheet(), until)


async def read_sheets(store: Store, stored: Mapping[str, bytes | None]) -> dict[str, ScoreSheet | LogError]:
    """`read_sheet` for several games, of which an unreadable one does not fail the others."""

    async def read(game_id: str) -> ScoreSheet | LogError:
        try:
            return await read_sheet(store, game_id, stored[game_id])
        except LogError as error:
            return error

    game_ids = list(stored)
    sheets: list[ScoreSheet | LogError] = []
    for start in range(0, len(game_ids), _GAMES_AT_ONCE):
        sheets += await asyncio.gather(*map(read, game_ids[start : start + _GAMES_AT_ONCE]))
    return dict(zip(game_ids, sheets, strict=True))


async def _read_on(store: Store, game_id: str, sheet: ScoreSheet, until: int | None) -> ScoreSheet:
    key = stream_key(game_id, store.partitions)
    while True:
        known = _entry_id(sheet)
        try:
            entries = await store.call("XRANGE", key, known, until or "+", "COUNT", _PAGE)
        except ResponseError as error:
            if not str(error).startswith("WRONGTYPE"):
                raise
            raise LogError("the game's key does not hold a log") from None
        is_last_page = len(entries) < _PAGE
        if sheet.scoreboard.version and (not entries or entries.pop(0)[0] != known):
            raise LogError("the log changed while it was being read")
        if entries:
            # Joined messages parse as one with all the events and the last version, at a third of the cost.
            try:
                enter(sheet, Commit.FromString(b"".join([fields[1] for _, fields in entries])))
            except DecodeError:
                raise LogError("a stored commit cannot be decoded") from None
            if entries[-1][0] != _entry_id(sheet):
                raise LogError("a stored commit is out of order")
        if is_last_page:
            return sheet


def _entry_id(sheet: ScoreSheet) -> bytes:
    return b"%d-%d" % (sheet.scoreboard.version, sheet.marker)
