"""One game in this replica's memory. It is only a cache: Redis decides every race."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import structlog

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre_log import LogError
from femhundre_log.table import schedule
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game, fold
from femhundre_services.game.deadlines import clock
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.commits import append_of, new_commit
from femhundre_services.game.play.pieces import log_in_pieces
from femhundre_services.game.play.receipts import GameReceipts
from femhundre_services.game.watch.step import Step
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.reads import costly
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics, tracing
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.shared.games import FOLLOW_PAGE, GameLogs, Head
from femhundre_services.store.shared.happenings import happenings
from femhundre_services.store.shared.indexes import is_live

_RECENT_STEPS = 4
_LOOK_AGAIN_SECONDS = (0.05, 1)
_log = structlog.get_logger()


class GameContext(NamedTuple):
    """What all of a replica's games share."""

    logs: GameLogs
    settings: Settings
    uptime: Uptime
    act_at: Callable[[str, int], None]
    """Asks this replica to do what is due in a game at a given time."""


class LiveGame:
    def __init__(
        self,
        game_id: str,
        context: GameContext,
        on_load: Callable[["LiveGame"], None],
        on_watch: Callable[["LiveGame"], None],
    ) -> None:
        self.game_id = game_id
        self.game: Game | None = None
        self.head = Head()
        self.recent: deque[Step] = deque(maxlen=_RECENT_STEPS)
        self.watchers: set[Callable[[], None]] = set()
        """Each is called when the head has moved."""
        self.prepares_changes = False
        """Set once a watcher prefers changes. They are cheapest to make right after the fold."""
        self._context = context
        self._on_load = on_load
        self._on_watch = on_watch
        self._receipts = GameReceipts()
        self._lock = asyncio.Lock()
        self._announced = 0
        self._refresher: asyncio.Task[None] | None = None

    def add_watcher(self, wake: Callable[[], None]) -> None:
        self.watchers.add(wake)
        self._on_watch(self)

    async def known(self) -> Game:
        """The game at some recent version."""
        return self.game or await self.current()

    async def current(self) -> Game:
        """The game with everything that was appended before this call."""
        # Readers take the lock only if there is news, so that they do not hold up moves.
        if self.game is None or await self._context.logs.follow(self.game_id, self.head) != []:
            try:
                async with self._lock:
                    return await self._catch_up()
            finally:
                self._catch_up_if_behind()
        return await self.known()

    async def load_for(self, call: Call) -> Game:
        """`known`, for a caller. Anyone can name ever new ended games, so loading one is a costly read."""
        if self.game is None and not await is_live(self._context.logs.store, self.game_id):
            async with costly(call):
                await self._load_without_lock()
        return await self.known()

    async def current_for(self, call: Call) -> Game:
        await self.load_for(call)
        return await self.current()

    async def _load_without_lock(self) -> None:
        if self.game:
            return
        game, receipts, before = None, GameReceipts(), self._receipts
        async for commits in log_in_pieces(self._context.logs, self.game_id):
            game = fold(commits, game)
            for commit in commits:
                receipts.note(commit)
        if game is None:
            raise game_not_found()
        # The receipts are replaced whenever the cache is loaded or emptied, as it is by an erasure.
        if game.state.ended and self._receipts is before and not self._lock.locked():
            self.game, self.head, self._receipts = game, Head.of(game), receipts
            self._on_load(self)

    def wait_for_batch(self) -> Awaitable[None]:
        return self._context.logs.wait_for_batch(self.game_id)

    async def change(
        self, decide: Callable[[Game], Change | None], receipt: Receipt | None = None, attempts: int = 20
    ) -> Step | None:
        """Append what `decide` makes of the game. If another writer came first, catch up and decide again.

        A repeated request gets the step that it caused before. The cache may be stale, so an answer that
        appends nothing (a refusal, a repeat, no change) is given only after a look at the store.
        """
        try:
            async with self._lock:
                is_current = self.game is None
                game = self.game or await self._catch_up()
                for _ in range(attempts):
                    try:
                        repeated = receipt and self._receipts.version_of(receipt)
                        change = None if repeated else decide(game)
                    except ApiError:
                        if is_current:
                            raise
                    else:
                        if change is not None:
                            if step := await self._append(game, change, receipt):
                                return step
                            metrics.CONFLICTS.inc()
                        elif is_current:
                            break
                    game, is_current = await self._catch_up(), True
                else:
                    raise ApiError(ErrorReason.OVERLOADED, "The game is too busy: try again", retry_after=0.1)
            return await self._earlier_step(game, repeated)
        except ArchiveUnavailable:
            raise  # It keeps nobody from moving, so it is no reason to extend their turns.
        except StoreUnavailable:
            self._context.uptime.note_outage(self._context.logs.group_of(self.game_id))
            raise
        finally:
            self._catch_up_if_behind()

    async def _append(self, before: Game, change: Change, receipt: Receipt | None) -> Step | None:
        logs, settings, _, act_at = self._context
        commit = new_commit(change, before, receipt)
        if ahead := clock.ahead(before):
            commit.clock_ahead_ms = ahead
        tracer = tracing.tracer if tracing.tracer and tracing.tracer.is_recording() else None
        if tracer and change.is_milestone:
            commit.traceparents.append(tracer.traceparent())  # Scoring goes on with the trace from here.
        after = fold((commit,), before)
        due, is_ours = clock.due(after, settings), schedule.is_servers_turn(after)
        # This replica acts for the server from its own timer, so it stores the deadline as already leased.
        stored_due = due + clock.LEASE if is_ours else due
        same_clock = (
            after.deadline is not None and after.deadline is before.deadline and ahead == before.clock_ahead
        )
        new_due = None if same_clock else stored_due
        activity = happenings(commit, after)
        append = append_of(self.game_id, (commit,), before, after, new_due, change.is_milestone, activity)
        try:
            appending = logs.append(append)
            if not await (tracer.append(appending, self.game_id) if tracer else appending):
                return None
        except BaseException:
            # It may have been written all the same, and no wake-up tells a writer of its own appends.
            for delay in _LOOK_AGAIN_SECONDS:
                asyncio.get_running_loop().call_later(delay, self.refresh)
            raise
        if is_ours:
            act_at(self.game_id, due)
        return self._advance(commit, after)

    def _advance(self, commit: Commit, game: Game) -> Step:
        step = Step(self.head, commit, game, self.game)
        self.game, self.head = game, step.head
        self._receipts.note(commit)
        self.recent.append(step)
        if self.watchers:
            step.serialise()
            if self.prepares_changes:
                step.changes_for(None)
        self._wake_watchers()
        return step

    def _wake_watchers(self) -> None:
        for wake in self.watchers:
            wake()

    async def _earlier_step(self, game: Game, version: int | None) -> Step | None:
        """The step that a repeated request caused, if any. Waits for Redis's replicas, as an append does."""
        logs = self._context.logs
        await logs.wait_for_replicas(self.game_id, Head.of(game))
        if version is None:
            return None
        for step in self.recent:
            if step.head.version == version:
                return step
        if not (commits := await logs.page(self.game_id, version, 1)):
            raise StoreUnavailable("the log changed under a repeated request")
        return Step(Head(), commits[0], game)

    async def _catch_up(self) -> Game:
        logs = self._context.logs
        try:
            while self.game and (commits := await logs.follow(self.game_id, self.head)) is not None:
                for commit in commits:
                    self._advance(commit, fold((commit,), self.game))
                if len(commits) < FOLLOW_PAGE:
                    return self.game
            # Either nothing is cached, or what is cached is no longer in the log.
            return self._reload(await logs.read(self.game_id))
        except LogError:
            self._forget()
            raise

    def _forget(self) -> None:
        """Empty the cache. Each watcher then reads the log itself, and ends with the error that it meets."""
        self.game, self.head, self._receipts = None, Head(), GameReceipts()
        self.recent.clear()
        self._wake_watchers()

    def _reload(self, commits: Sequence[Commit]) -> Game:
        self._forget()
        if not commits:
            raise game_not_found()
        game = self.game = fold(commits)
        self.head = Head.of(game)
        for commit in commits:
            self._receipts.note(commit)
        self._on_load(self)
        if not game.state.ended and clock.was_set_back(game):
            self._context.act_at(self.game_id, clock.now())  # Its stored deadline may lie far ahead.
        return game

    async def read_again(self) -> None:
        """For a log whose past has been rewritten, which its head does not show."""
        async with self._lock:
            try:
                commits = await self._context.logs.read(self.game_id) if self.watchers else ()
                self._reload(commits)
            except (ApiError, LogError):
                self._forget()
        self._catch_up_if_behind()

    def note_announced(self, version: int) -> None:
        """A wake-up named this version. If the lock is held, its holder catches up when it is done."""
        self._announced = max(self._announced, version)
        if not self._lock.locked():
            self._catch_up_if_behind()

    def _catch_up_if_behind(self) -> None:
        if self._announced > self.head.version:
            self.refresh()

    def refresh(self) -> None:
        """Catch up in the background, if anyone is watching."""
        if self.watchers and self._refresher is None:
            self._refresher = asyncio.create_task(self._refresh_until_current())

    async def _refresh_until_current(self) -> None:
        try:
            while self.watchers:
                try:
                    async with self._lock:
                        self._announced = 0
                        await self._catch_up()
                except StoreUnavailable:
                    await asyncio.sleep(0.25)
                else:
                    if self._announced <= self.head.version:
                        return
        except (ApiError, LogError) as error:
            _log.error("cannot follow a game", game_id=self.game_id, cause=str(error))
        finally:
            self._refresher = None
