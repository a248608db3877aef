"""Reads a long log a piece at a time, so that a costly read can give way in between."""

from collections.abc import AsyncGenerator

from femhundre.v1.log_pb2 import Commit
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.store.shared.games import GameLogs, decoded

_COMMITS = 50


async def log_in_pieces(logs: GameLogs, game_id: str) -> AsyncGenerator[list[Commit], None]:
    stored = await logs.serialised(game_id)
    for start in range(0, len(stored), _COMMITS):
        await give_way()
        yield decoded(stored[start : start + _COMMITS])
