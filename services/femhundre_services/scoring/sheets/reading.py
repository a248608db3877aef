"""Brings stored score sheets up to the end of their games' logs."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from time import time_ns

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_log import LogError
from femhundre_services.runtime.telemetry import tracing
from femhundre_services.scoring.sheets.sums import enter
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.shared.games import GameLogs, Head

# In `femhundre up`, moves share the connections and the event loop with these reads.
_GAMES_AT_ONCE = 8


async def read_sheet(
    logs: GameLogs, game_id: str, stored: bytes | None, until: int | None = None, *, traced: bool = False
) -> ScoreSheet:
    """The sheet at the log's last commit, or the last one up to `until`. An unknown game's is empty.

    A stored sheet whose commit has left the log, as after a restore, is dropped and made again.
    With `traced`, the work is added to the traces of the commits that it reads.
    """
    if stored:
        with suppress(DecodeError, LogError):
            return await _continued(logs, game_id, ScoreSheet.FromString(stored), until, traced)
    return await _continued(logs, game_id, ScoreSheet(), until, traced)


async def _continued(
    logs: GameLogs, game_id: str, sheet: ScoreSheet, until: int | None, traced: bool
) -> ScoreSheet:
    began = time_ns()
    rest = await logs.read_joined(game_id, Head(sheet.scoreboard.version, sheet.marker), until)
    if rest is None:
        raise LogError("the sheet's last commit is not in the log")
    if rest.version:
        enter(sheet, rest)
    if traced and tracing.tracer:
        tracing.tracer.consumed("score", rest.traceparents, game_id, began)
    return sheet


async def read_sheets(
    logs: GameLogs, stored: Mapping[str, bytes | None], *, traced: bool = False
) -> dict[str, ScoreSheet | Exception]:
    """`read_sheet` for several games. A damaged log or a held-back ending fails only its own game."""
    sheets: dict[str, ScoreSheet | Exception] = {}
    games = iter(stored.items())

    async def read_next_games() -> None:
        for game_id, sheet in games:
            try:
                sheets[game_id] = await read_sheet(logs, game_id, sheet, traced=traced)
            except (LogError, StoreUnavailable) as error:
                sheets[game_id] = error

    await asyncio.gather(*(read_next_games() for _ in range(min(_GAMES_AT_ONCE, len(stored)))))
    return sheets
