"""The promise Live: acts in games whose time has come, on whichever replica gets there first.

A deadline in Redis is only a reminder. What is due is worked out from the log, and the append that acts on
it holds only for the version that was looked at.
"""

import asyncio
from collections.abc import Sequence

import structlog
from cachetools import TTLCache

from femhundre_engine import GameEnd
from femhundre_log import Game, LogError, result_of
from femhundre_services.game import changes, schedule
from femhundre_services.game.cache import GameCache
from femhundre_services.game.live import LiveGame
from femhundre_services.game.thinking import Thinker
from femhundre_services.game.uptime import Uptime
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.games import Append, GameLogs, Head
from femhundre_services.store.indexes import lease_due_games
from femhundre_services.store.results import ResultLog

_POLL_SECONDS = 0.25
_LEASED_AT_ONCE = 8  # in each partition
_MOST_TASKS = 256
_DAY = 24 * 3600 * 1000
_log = structlog.get_logger()


class Deadlines:
    def __init__(
        self, process: Process, logs: GameLogs, games: GameCache, thinker: Thinker, uptime: Uptime
    ) -> None:
        self._process = process
        self._logs = logs
        self._games = games
        self._thinker = thinker
        self._uptime = uptime
        self._results = ResultLog(process.store)
        self._tasks: set[asyncio.Task[None]] = set()
        self._acting: set[tuple[str, int]] = set()
        self._unreadable: TTLCache[str, None] = TTLCache(1000, 60)
        self._closed = False

    def act_at(self, game_id: str, due: int) -> None:
        asyncio.get_running_loop().call_later((due - schedule.now()) / 1000, self._start, game_id, due)

    async def poll(self, group: int, partitions: Sequence[int]) -> None:
        """Lease the passed deadlines of one slot group, for ever."""
        store = self._process.store
        while True:
            if len(self._tasks) < _MOST_TASKS:
                now = schedule.now()
                try:
                    due = await lease_due_games(store, partitions, now, now + schedule.LEASE, _LEASED_AT_ONCE)
                except StoreUnavailable:
                    self._uptime.note_outage(group)
                    raise
                for game_id in due:
                    if game_id not in self._unreadable:
                        self._start(game_id, None)
            self._uptime.note_serving(self._process.replicas.own.figures)
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self) -> None:
        self._closed = True
        await stop_tasks(self._tasks)

    def _start(self, game_id: str, timer: int | None) -> None:
        if not self._closed:
            task = asyncio.create_task(self._fire(game_id, timer))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _fire(self, game_id: str, timer: int | None) -> None:
        """`timer` is the time that a timer of our own was set for. Whatever fails here, the lease retries."""
        try:
            live = self._games[game_id]
            try:
                game = await (live.current() if timer is None else live.known())
            except ApiError:
                await self._logs.append(Append(game_id, Head(), due=0))  # the game is gone
                return
            due = schedule.due(game, self._process.settings)
            if due > max(schedule.now(), timer or 0):
                if timer is None:
                    await self._remind(game, due)
            elif (key := (game_id, game.version)) not in self._acting:
                self._acting.add(key)
                try:
                    await self._act(live, game, due)
                finally:
                    self._acting.remove(key)
        except StoreUnavailable as error:
            _log.debug("store unavailable at a deadline", game_id=game_id, cause=str(error))
        except LogError as error:
            self._unreadable[game_id] = None
            _log.error("unreadable game", game_id=game_id, cause=str(error))
        except Exception:
            _log.exception("fault at a deadline", game_id=game_id)

    async def _remind(self, game: Game, due: int) -> None:
        await self._logs.append(Append(game.setup.game_id, Head(game.version, game.marker), due=due))

    async def _act(self, live: LiveGame, game: Game, due: int) -> None:
        if game.state.ended:
            await self._results.add(result_of(game))
            await self._remind(game, 0)
            self._games.forget(live.game_id)
            return
        change: changes.Change | None
        serving_since = self._uptime.since(self._logs.group_of(live.game_id), self._process.replicas.alive)
        if schedule.is_servers_turn(game):
            move = await self._thinker.move(game, game.setup.seats[game.state.turn].bot)
            change = changes.bot_move(game, move)
        elif game.deadline is not None:
            had_full_turn = serving_since + 1000 * game.setup.turn_seconds <= due
            change = changes.time_out(game) if had_full_turn else changes.extend_turn()
        else:
            reprieve = serving_since + min(schedule.patience(game, self._process.settings), _DAY)
            if reprieve > schedule.now():
                return await self._remind(game, reprieve)
            change = changes.abandon(game, GameEnd.IDLE)
        await live.change(
            lambda now: change if (now.version, now.marker) == (game.version, game.marker) else None
        )
