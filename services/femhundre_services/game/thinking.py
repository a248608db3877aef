"""Asks a bot for a move. One that thinks does so in a worker process, so that no table waits for it."""

import asyncio
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP, BotLevel
from femhundre_log import Game
from femhundre_services.game.worker import sharp_move, start_worker
from femhundre_services.store.games import GameLogs


class Thinker:
    def __init__(self, logs: GameLogs, workers: int) -> None:
        self._logs = logs
        self._workers = workers
        self._pool: ProcessPoolExecutor | None = None

    async def move(self, game: Game, level: BotLevel.ValueType) -> engine.Move:
        """The move for the seat whose turn it is. With no level, as for a stand-in, `steady` plays."""
        if level != BOT_LEVEL_SHARP:
            seen = engine.view(game.state, game.state.turn)
            return engine.BOTS["easy" if level == BOT_LEVEL_EASY else "steady"](seen, ())
        this_round = Commit()  # merged, since one message is far quicker to hand over than many
        for commit in await self._logs.read(game.setup.game_id, game.round_version):
            this_round.MergeFrom(commit)
        if self._pool is None:
            context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
            self._pool = ProcessPoolExecutor(self._workers, context, initializer=start_worker)
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(sharp_move, game, this_round))
        except BrokenProcessPool:
            if self._pool is pool:
                self.close()
            raise

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None
