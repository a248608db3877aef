"""Answers for scoreboards: the stored sheet, with the log's unread tail entered on top."""

import asyncio
from time import monotonic

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre.v1.scoring_pb2 import Scoreboard
from femhundre_log import LogError
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.scoring.generations import LIVE
from femhundre_services.scoring.reading import read_sheets
from femhundre_services.store.batching import Batcher
from femhundre_services.store.connection import Store
from femhundre_services.store.keys import partition_of

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


def version_not_reached(board: Scoreboard) -> ApiError:
    message = f"The game {'ended' if board.ended else 'is'} at version {board.version}"
    return ApiError(ErrorReason.VERSION_NOT_REACHED, message)


class Scoreboards:
    """Keeps nothing between reads. Callers who ask for one game at one time share a read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reads = [Batcher(self._read) for _ in range(store.partitions)]

    async def now(self, game_id: str) -> Scoreboard:
        """Covers every move acknowledged before the call. The message is shared: do not change it."""
        sheet = await self._reads[partition_of(game_id, self._store.partitions)].submit(game_id)
        if isinstance(sheet, LogError):
            raise LogError(str(sheet))
        if not sheet.scoreboard.version:
            raise game_not_found()
        return sheet.scoreboard

    async def awaiting(self, game_id: str, version: int, seconds: float) -> Scoreboard:
        """The first scoreboard that covers the version, or else the one after so many seconds."""
        give_up, pause = monotonic() + seconds, _FIRST_PAUSE
        # The feed is silent within a round, so this polls. A caller who has seen the version never waits.
        while (board := await self.now(game_id)).version < version:
            if board.ended:
                raise version_not_reached(board)
            if (left := give_up - monotonic()) <= 0:
                break
            await asyncio.sleep(min(pause, left))
            pause = min(pause * 2, _LONGEST_PAUSE)
        return board

    async def _read(self, asked: list[str]) -> list[ScoreSheet | LogError]:
        game_ids = list(set(asked))
        key = LIVE.sheets(partition_of(game_ids[0], self._store.partitions))
        stored = await self._store.call("HMGET", key, *game_ids)
        sheets = await read_sheets(self._store, dict(zip(game_ids, stored, strict=True)))
        return [sheets[game_id] for game_id in asked]
