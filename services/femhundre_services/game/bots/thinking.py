"""Asks a bot for a move. Slow work, such as `sharp`'s, runs in worker processes that players share fairly."""

import asyncio
import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP, BotLevel
from femhundre_log.table.game import Game
from femhundre_services.game.bots.worker import sharp_move, start_worker
from femhundre_services.runtime.serving.fair_queue import FairQueue
from femhundre_services.store.shared.games import GameLogs

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class Thinker:
    def __init__(self, logs: GameLogs, workers: int) -> None:
        self._logs = logs
        self._workers = workers
        self._queue = FairQueue(workers)
        self._pool: ProcessPoolExecutor | None = None

    async def move(self, game: Game, level: BotLevel.ValueType, asked_by: str = "") -> engine.Move:
        """The move for the seat whose turn it is. With no level, as for a stand-in, `steady` plays.

        Unless a player asked for it, it counts for whoever at the table has the least work waiting.
        """
        if level != BOT_LEVEL_SHARP:
            seen = engine.view(game.state, game.state.turn)
            return engine.BOTS["easy" if level == BOT_LEVEL_EASY else "steady"](seen, ())
        this_round = Commit()  # merged, since one message is far quicker to hand over than many
        for commit in await self._logs.read(game.setup.game_id, game.round_version):
            this_round.MergeFrom(commit)
        people = (game.setup.seats[seat].player_id for seat in game.opening.people - set(game.state.resigned))
        return await self.run(asked_by or self.least_busy(people), sharp_move, game, this_round)

    def least_busy(self, player_ids: Iterable[str]) -> str:
        """Whom to charge for work that several wait for, so that one's long queue delays no other."""
        return min(player_ids, key=self._queue.length, default="")

    async def run(
        self, player_id: str, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """Call a module's function in a worker, within the player's share. Everything is pickled.

        A call is never interrupted, so cut long work into calls of about a tenth of a second.
        """
        async with self._queue.worker_for(player_id):
            if self._pool is None:
                context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
                self._pool = ProcessPoolExecutor(self._workers, context, initializer=start_worker)
            pool = self._pool
            try:
                job = asyncio.wrap_future(pool.submit(function, *arguments))
                try:
                    return await asyncio.shield(job)
                except asyncio.CancelledError:
                    # The worker stays busy, so hanging up must not be a way to get more than one's share.
                    await asyncio.gather(job, return_exceptions=True)
                    raise
            except BrokenProcessPool:
                if self._pool is pool:
                    self.close()
                raise

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None
