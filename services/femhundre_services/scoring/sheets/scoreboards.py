"""Answers for scoreboards: the stored sheet, with the rest of the log entered on top."""

import asyncio
from contextlib import suppress
from copy import copy
from functools import partial
from time import monotonic

from femhundre.v1 import scoring_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre.v1.scoring_pb2 import Scoreboard
from femhundre_log.pad.views import scoreboard
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.reads import costly
from femhundre_services.scoring.sheets.reading import read_sheets
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.keys import MILESTONE_CHANNEL, partition_of
from femhundre_services.store.shared.indexes import is_live
from femhundre_services.store.shared.pad_results import names_in
from femhundre_services.store.shared.pads import PadLogs
from femhundre_services.store.wakeups import Wakeups, partition_wakeups

_VERSION_WAIT_SECONDS = 3.0


def version_not_reached(board: Scoreboard) -> ApiError:
    message = f"The game {'ended' if board.ended else 'is'} at version {board.version}"
    return ApiError(ErrorReason.VERSION_NOT_REACHED, message)


class ScoreboardCalls(Part):
    """Keeps nothing between reads. Callers who ask for one game at one time share a read."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        store, self._logs = process.store, process.logs
        self._reads = [Batcher(partial(self._read, Sheets(self._logs, p))) for p in range(store.partitions)]
        self._pads = process.event_logs(PadLogs)
        self._any_move = partition_wakeups(store, poll_seconds=0.5)
        # Watchers also read at each heartbeat, so they seldom need this poll.
        self._milestones = Wakeups(store, MILESTONE_CHANNEL, self._pads.keys.channel, poll_seconds=60)

    @rpc(Access.READER)
    async def get_scoreboard(self, request: pb.GetScoreboardRequest, call: Call) -> pb.GetScoreboardResponse:
        patience = call.seconds_to_answer(2 * _VERSION_WAIT_SECONDS) / 2
        game_id = checked_id(request.game_id, "game_id")
        # An archived game has no stored sheet, so all of its log is read.
        async with costly(call, when=not await is_live(self.store, game_id)):
            board = await self.awaiting(game_id, request.min_version, patience)
        if board.version < request.min_version:
            raise version_not_reached(board)
        return pb.GetScoreboardResponse(scoreboard=board)

    async def now(self, game_id: str) -> Scoreboard:
        """Covers every move acknowledged before the call. The message is shared: do not change it."""
        sheet = await self._reads[partition_of(game_id, len(self._reads))].submit(game_id)
        if isinstance(sheet, Exception):
            raise copy(sheet)
        if sheet.scoreboard.version:
            return sheet.scoreboard
        if (pad := await self._pads.read(game_id)) is None:
            raise game_not_found()
        return scoreboard(pad.state, await names_in(self.process.players, pad.state))

    async def awaiting(self, game_id: str, version: int, seconds: float) -> Scoreboard:
        """The first scoreboard that covers the version, or else the last one within so many seconds."""
        board = await self.now(game_id)
        if board.version < version and not board.ended:
            moves = self._any_move[partition_of(game_id, len(self._any_move))]
            with moves.waiter(game_id) as waiter, suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while board.version < version and not board.ended:
                        await anext(waiter)
                        board = await self.now(game_id)
        if board.version < version and board.ended:
            raise version_not_reached(board)
        return board

    @rpc(Access.READER)
    async def watch_scoreboard(
        self, request: pb.WatchScoreboardRequest, call: Call[pb.WatchScoreboardResponse]
    ) -> None:
        """The scoreboard from `min_version` on, again whenever the scores change, and heartbeats."""
        game_id, min_version = checked_id(request.game_id, "game_id"), request.min_version
        sent, next_heartbeat = None, monotonic() + self.settings.heartbeat
        with self._milestones.waiter(game_id) as waiter:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(next_heartbeat - monotonic() + 0.002):
                        await anext(waiter)
                async with costly(call, when=sent is None and not await is_live(self.store, game_id)):
                    board = await self.awaiting(game_id, min_version, next_heartbeat - monotonic())
                scores = board.rounds[:], board.resigned[:], board.ended
                if board.version >= min_version and scores != sent:
                    await call.send(pb.WatchScoreboardResponse(scoreboard=board))
                    sent, next_heartbeat = scores, monotonic() + self.settings.heartbeat
                elif monotonic() >= next_heartbeat:
                    await call.send(pb.WatchScoreboardResponse())
                    next_heartbeat = monotonic() + self.settings.heartbeat
                if board.ended:
                    return
                if board.version < min_version:
                    waiter.wake()  # A round has no milestones, so go straight back to `awaiting`.

    async def _read(self, stored: Sheets, asked: list[str]) -> list[ScoreSheet | Exception]:
        sheets = await read_sheets(self._logs, await stored.read(list(set(asked))))
        return [sheets[game_id] for game_id in asked]
