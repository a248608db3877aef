"""One game in this replica's memory. It is only a cache: Redis decides every race."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import structlog

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre_log import Game, LogError, fold
from femhundre_services.game import schedule
from femhundre_services.game.changes import Change
from femhundre_services.game.commits import append_of, commit_of
from femhundre_services.game.receipts import Receipts
from femhundre_services.game.step import Step
from femhundre_services.game.uptime import Uptime
from femhundre_services.runtime import metrics
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.games import FOLLOW_PAGE, GameLogs, Head

_RECENT_STEPS = 4
_MOST_CONFLICTS = 20
_log = structlog.get_logger()


class Surroundings(NamedTuple):
    """What all of a replica's games share."""

    logs: GameLogs
    settings: Settings
    uptime: Uptime
    act_at: Callable[[str, int], None]
    """Asks this replica to take the server's turn in a game at a given time."""


class LiveGame:
    def __init__(
        self, game_id: str, surroundings: Surroundings, on_load: Callable[["LiveGame"], None]
    ) -> None:
        self.game_id = game_id
        self.game: Game | None = None
        self.head = Head()
        self.recent: deque[Step] = deque(maxlen=_RECENT_STEPS)
        self.watchers: set[Callable[[], None]] = set()
        """Each is called when the head has moved."""
        self._around = surroundings
        self._on_load = on_load
        self._receipts = Receipts()
        self._lock = asyncio.Lock()
        self._heard = 0
        self._chaser: asyncio.Task[None] | None = None

    async def known(self) -> Game:
        """The game at some recent version."""
        return self.game or await self.current()

    async def current(self) -> Game:
        """The game with everything that was appended before this call."""
        # Readers take the lock only if there is news, so that they do not hold up moves.
        if self.game is None or await self._around.logs.follow(self.game_id, self.head) != []:
            try:
                async with self._lock:
                    return await self._catch_up()
            finally:
                self._mind_what_was_heard()
        return await self.known()

    def last_call(self) -> Awaitable[None]:
        """Resolves when a change is best begun."""
        return self._around.logs.last_call(self.game_id)

    async def change(
        self, decide: Callable[[Game], Change | None], receipt: Receipt | None = None
    ) -> Step | None:
        """Append what `decide` makes of the game. A repeated request gets the step that it caused before.

        The append confirms the head. A refusal, a repeat or no change stands only on a confirmed one too.
        """
        try:
            async with self._lock:
                confirmed = self.game is None
                game = self.game or await self._catch_up()
                for _ in range(_MOST_CONFLICTS):
                    try:
                        repeated = receipt and self._receipts.version_of(receipt)
                        change = None if repeated else decide(game)
                    except ApiError:
                        if confirmed:
                            raise
                    else:
                        if change is not None:
                            if step := await self._append(game, change, receipt):
                                return step
                            metrics.CONFLICTS.inc()
                        elif confirmed:
                            break
                    game, confirmed = await self._catch_up(), True
                else:
                    raise ApiError(ErrorReason.OVERLOADED, "The game is too busy: try again", retry_after=0.1)
            return await self._as_before(game, repeated)
        except StoreUnavailable:
            self._around.uptime.note_outage(self._around.logs.group_of(self.game_id))
            raise
        finally:
            self._mind_what_was_heard()

    async def _append(self, before: Game, change: Change, receipt: Receipt | None) -> Step | None:
        logs, settings, _, act_at = self._around
        commit = commit_of(change, before.opening.setup, before, settings, receipt)
        after = fold((commit,), before)
        due, is_ours = schedule.due(after, settings), schedule.is_servers_turn(after)
        # This replica takes the server's turn from a timer, so that deadline is stored as already leased.
        stored_due = due + schedule.LEASE if is_ours else due
        same_clock = after.deadline is not None and after.deadline is before.deadline
        append = append_of(self.game_id, (commit,), before, after, None if same_clock else stored_due)
        if not await logs.append(append):
            return None
        if is_ours:
            act_at(self.game_id, due)
        return self._advance(commit, after)

    def _advance(self, commit: Commit, game: Game) -> Step:
        step = Step(self.head, commit, game)
        self.game, self.head = game, step.head
        self._receipts.note(commit)
        self.recent.append(step)
        if self.watchers:
            step.serialise()
        self._wake_watchers()
        return step

    def _wake_watchers(self) -> None:
        for wake in self.watchers:
            wake()

    async def _as_before(self, game: Game, version: int | None) -> Step | None:
        """The step at a version, once it is as safely stored as a new one would be."""
        logs, settings, _, _ = self._around
        head = Head(game.version, game.marker)
        if settings.wait_replicas and not await logs.is_replicated(self.game_id, head):
            raise StoreUnavailable("the log changed under a repeated request")
        if version is None:
            return None
        for step in self.recent:
            if step.head.version == version:
                return step
        if not (commits := await logs.page(self.game_id, version, 1)):
            raise StoreUnavailable("the log changed under a repeated request")
        return Step(Head(), commits[0], game)

    async def _catch_up(self) -> Game:
        logs = self._around.logs
        while self.game is not None and (commits := await logs.follow(self.game_id, self.head)) is not None:
            for commit in commits:
                self._advance(commit, fold((commit,), self.game))
            if len(commits) < FOLLOW_PAGE:
                return self.game
        # Either nothing is cached, or what is cached is no longer in the log.
        return self._start_over(await logs.read(self.game_id))

    def _start_over(self, commits: Sequence[Commit]) -> Game:
        self.game, self.head, self._receipts = None, Head(), Receipts()
        self.recent.clear()
        self._wake_watchers()
        if not commits:
            raise game_not_found()
        game = self.game = fold(commits)
        self.head = Head(game.version, game.marker)
        for commit in commits:
            self._receipts.note(commit)
        self._on_load(self)
        return game

    def hear_of(self, version: int) -> None:
        """Someone has appended this version. If that was us, the append's own reply is on its way."""
        if version > self.head.version:
            self._heard = version
            if not self._lock.locked():
                self.look_for_news()

    def _mind_what_was_heard(self) -> None:
        if self._heard > self.head.version:
            self.look_for_news()

    def look_for_news(self) -> None:
        """Catch up in the background, if anyone is watching."""
        if self.watchers and self._chaser is None:
            self._chaser = asyncio.create_task(self._chase())

    async def _chase(self) -> None:
        try:
            while self.watchers:
                try:
                    async with self._lock:
                        self._heard = 0
                        await self._catch_up()
                except StoreUnavailable:
                    await asyncio.sleep(0.25)
                else:
                    if self._heard <= self.head.version:
                        return
        except (ApiError, LogError) as error:
            _log.error("lost track of a game", game_id=self.game_id, cause=str(error))
        finally:
            self._chaser = None
