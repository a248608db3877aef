"""The promise Live: acts in games whose time has come, on whichever replica gets there first.

A deadline in Redis is only a reminder. What is due is worked out from the log, and the append that acts on
it is a compare-and-set on the version that was read.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import structlog
from cachetools import TTLCache

from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP
from femhundre_engine import GameEnd, Move
from femhundre_log import LogError
from femhundre_log.table import commands, schedule
from femhundre_log.table.game import Game
from femhundre_log.table.result import result_of
from femhundre_log.table.slow import is_slow
from femhundre_services.game.bots.thinking import Thinker
from femhundre_services.game.deadlines import clock, served
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.cache import GameCache
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import LiveGame
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.telemetry import tracing
from femhundre_services.store.clock import STEP, SYNC_SECONDS, sync
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.shared.games import Append, GameLogs, Head
from femhundre_services.store.shared.indexes import (
    bring_deadlines_forward,
    deadline_step_watch,
    lease_due_games,
)
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 0.5
_LEASED_AT_ONCE = 8  # in each partition
_MOST_TASKS = 256  # not counting those that wait for a bot
_BUSY_POLL_SECONDS = 0.02
_STEP_POLL_SECONDS = 0.5
_SYNC_TIMEOUT = 0.5
_TIMER_SLACK = 50
_THINKING_LEASE = 5000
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
        self._thinking: set[asyncio.Task[Move]] = set()
        self._steps = deadline_step_watch(process.store, self._after_step)
        self._in_progress: set[tuple[str, int]] = set()
        self._unreadable: TTLCache[str, None] = TTLCache(1000, 60)
        self._closed = False

    def act_at(self, game_id: str, due: int) -> None:
        asyncio.get_running_loop().call_later((due - clock.now()) / 1000, self._start, game_id, due)

    def served_since(self, game: Game) -> int:
        """When the last outage that kept this game's players from it ended. Lying in a backup is one too."""
        since = self._uptime.since(self._logs.group_of(game.setup.game_id), self._process.replicas.alive)
        # An import lies in the future only if the clock has been set back since, which is a later outage.
        return game.imported if since < game.imported <= clock.now() + STEP else since

    async def keep_noting_service(self) -> None:
        store, replicas = self._process.store, self._process.replicas
        groups = range(len(store.slot_groups()))
        await served.keep_noting(store, lambda: max(self._uptime.since(g, replicas.alive) for g in groups))

    async def poll(self, group: int, partitions: Sequence[int]) -> None:
        """Lease the passed deadlines of one slot group, for ever."""
        store = self._process.store
        while True:
            due = []
            if len(self._tasks) - len(self._thinking) < _MOST_TASKS:
                now = clock.now()
                try:
                    due = await lease_due_games(store, partitions, now, now + clock.LEASE, _LEASED_AT_ONCE)
                except StoreUnavailable:
                    self._uptime.note_outage(group)
                    raise
                for game_id in due:
                    if game_id not in self._unreadable:
                        self._start(game_id, None)
            self._uptime.note_serving(self._process.replicas.own.figures)
            await sleep_to_tick(_POLL_SECONDS if len(due) < _LEASED_AT_ONCE else _BUSY_POLL_SECONDS)

    async def watch_for_steps(self) -> None:
        while True:
            await self._steps.look(clock.now())
            await sleep_to_tick(_STEP_POLL_SECONDS)

    async def _after_step(self, step: int) -> None:
        if step < 0:
            await asyncio.sleep(SYNC_SECONDS)  # Appends that were timed before the step come first.
            await bring_deadlines_forward(self._process.store, _THINKING_LEASE - step)

    async def close(self) -> None:
        self._closed = True
        await stop_tasks(self._tasks)

    def _start(self, game_id: str, timer: int | None) -> None:
        if not self._closed:
            task = asyncio.create_task(self._fire(game_id, timer))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _fire(self, game_id: str, timer: int | None) -> None:
        """`timer` is when our own timer was due. After any failure the lease expires and we try again."""
        try:
            live = self._games[game_id]
            try:
                game = await (live.current() if timer is None else live.known())
            except ApiError:
                await self._logs.append(Append(game_id, Head(), due=0))  # the game is gone
                return
            due = clock.due(game, self._process.settings)
            now = clock.now()
            if due > max(now, min(timer or 0, now + _TIMER_SLACK)):
                if timer is None:
                    await self._set_reminder(game, due)
            elif (key := (game_id, game.version)) not in self._in_progress:
                self._in_progress.add(key)
                try:
                    await self._do_what_is_due(live, game)
                finally:
                    self._in_progress.remove(key)
        except StoreUnavailable as error:
            _log.debug("store unavailable at a deadline", game_id=game_id, cause=str(error))
        except LogError as error:
            self._unreadable[game_id] = None
            _log.error("unreadable game", game_id=game_id, cause=str(error))
        except Exception:
            _log.exception("fault at a deadline", game_id=game_id)

    async def _set_reminder(self, game: Game, due: int) -> bool:
        return bool(await self._logs.append(Append(game.setup.game_id, Head.of(game), due=due)))

    async def _do_what_is_due(self, live: LiveGame, game: Game) -> None:
        if game.state.ended:
            await self._results.add(result_of(game))
            await self._set_reminder(game, due=0)
            self._games.forget(live.game_id)
            return
        settings, head = self._process.settings, Head.of(game)
        if not schedule.is_servers_turn(game):
            command = await self._command_for_absence(game)
        else:
            command = await self._bots_move(game)
        if command is not None:
            acting = live.change(
                lambda latest: decided(latest, command, settings) if Head.of(latest) == head else None
            )
            await tracing.traced(acting, type(command).__name__, "", live.game_id)

    async def _command_for_absence(self, game: Game) -> commands.Command | None:
        settings = self._process.settings
        # Nobody may lose a turn by a clock that has just been corrected. But in a Cluster the clock's node
        # may be away alone, which must not stop the other nodes' games.
        with suppress(StoreUnavailable, TimeoutError):
            async with asyncio.timeout(_SYNC_TIMEOUT):
                await sync(self._process.store)
        due = clock.due(game, settings)
        since = self.served_since(game)
        if game.attendance.graces and clock.grace_due(game) <= clock.now():
            return _command_for_grace(game, since)
        if game.deadline is None:
            # After an outage, the players get time to come back before the game is abandoned.
            due = max(due, since + min(clock.patience(game, settings), _DAY))
            if game.attendance.graces and (grace_due := clock.grace_due(game)) <= due:
                await self._set_reminder(game, grace_due)
                return None
        elif clock.was_set_back(game):
            return commands.ExtendTurn()
        if due > clock.now():
            await self._set_reminder(game, due)
            return None
        if game.deadline is None:
            return commands.Abandon(GameEnd.IDLE)
        if is_slow(game.setup):
            return await served.command_at_slow_deadline(self._process.store, game, since)
        had_full_turn = since + 1000 * game.setup.turn_seconds <= due
        return commands.TimeOut() if had_full_turn else commands.ExtendTurn()

    async def _bots_move(self, game: Game) -> commands.BotMove | None:
        """None if the game moves on meanwhile."""
        level = game.setup.seats[game.state.turn].bot
        if level != BOT_LEVEL_SHARP:
            return commands.BotMove(await self._thinker.move(game, level))
        self._thinking.add(thinking := asyncio.create_task(self._thinker.move(game, level)))
        try:
            # While the bot waits for a worker, its lease is renewed. Otherwise other replicas would think
            # about the same move, and the game would keep coming up ahead of the clocks that are due.
            lease = clock.LEASE
            while not (await asyncio.wait([thinking], timeout=lease / 1000 * 0.7))[0]:
                lease = _THINKING_LEASE
                if not await self._set_reminder(game, clock.now() + lease):
                    return None
            return commands.BotMove(thinking.result())
        finally:
            thinking.cancel()
            self._thinking.remove(thinking)


def _command_for_grace(game: Game, served_since: int) -> commands.EndGrace | commands.ExtendGrace:
    """A grace needs unbroken service for as long as it had left when it began, or was last extended.

    Each extension thus keeps the time served since the outage, and daily restarts cannot put it off for ever.
    """
    (seat, start, end, _), now = clock.next_grace(game), clock.now_in(game)
    until = max(start, min(served_since + clock.ahead(game), now)) + end - start
    return commands.EndGrace(seat) if until <= now else commands.ExtendGrace(seat, until)
