"""Sends one viewer each commit after their cursor, once and in order.

A watcher holds only its cursor. Near the head it is served from memory, and further back from Redis, so one
that stops reading costs nothing and delays nobody.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from femhundre.v1.game_pb2 import Position, WatchGameRequest, WatchGameResponse
from femhundre.v1.view_pb2 import Cursor
from femhundre_log.table.game import Game
from femhundre_log.table.schedule import set_time
from femhundre_log.wire.public import Publication, view_of
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.live import LiveGame
from femhundre_services.game.watch.past import commit_at, history_changed, is_far_back
from femhundre_services.game.watch.step import Step
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.reads import charged_send, costly
from femhundre_services.store.shared.games import GameLogs, Head

_MOST_UNSENT_ANSWERS = 32


class Watcher:
    def __init__(self, live: LiveGame, logs: GameLogs, viewer: int | None, call: Call) -> None:
        self._live = live
        self._logs = logs
        self._viewer = viewer
        self._call = call
        self._cursor = Head()
        self._with_views = False
        self._prefers_changes = False
        self._view_is_due = False
        self._woken: asyncio.Future[None] | None = None
        self._was_quiet = False
        self._heartbeat_is_due = False
        self._side_updates_are_due = False
        self._answers: deque[tuple[int, bytes]] = deque()
        self.room_for_answers = asyncio.Semaphore(_MOST_UNSENT_ANSWERS)
        self.expects_moves = False
        """While this is set, the stream outlasts the game."""
        self.side_updates: Callable[[], bytes] = bytes
        """Gives the unsent news that is no part of the log, as serialised fields of a response."""

    def wake(self) -> None:
        if self._woken is not None and not self._woken.done():
            self._woken.set_result(None)

    def send_side_updates(self) -> None:
        self._side_updates_are_due = True
        self.wake()

    def tick(self) -> None:
        """Called twice in each heartbeat period."""
        if self._was_quiet:
            self._heartbeat_is_due = True
            self.wake()
        self._was_quiet = True

    def answer(self, version: int, response: bytes) -> None:
        """Send a serialised response with the update for this version, or after it."""
        self._answers.append((version, response))
        self.wake()

    async def run(self, request: WatchGameRequest, game: Game) -> None:
        live, loop = self._live, asyncio.get_running_loop()
        live.add_watcher(self.wake)
        try:
            # Registered first, so that no commit can fall between this read and the first wake-up.
            is_costly = is_far_back(await live.current(), request.after.version)
            async with costly(self._call, when=is_costly, patient=True):
                await self._start_at(request, game)
                while self._cursor != live.head:
                    await self._send_next(game)
            self._with_views = self._view_is_due = request.include_view
            self._prefers_changes = request.include_view and request.prefer_changes
            live.prepares_changes |= self._prefers_changes
            self._side_updates_are_due = False
            await self._send(
                WatchGameResponse(caught_up=self._position()).SerializeToString() + self.side_updates()
            )
            while True:
                if live.recent and (step := live.recent[-1]).after == self._cursor:
                    await self._send_step(step)
                elif self._cursor != live.head:
                    await self._send_next(game)
                elif self._answers or self._view_is_due:
                    await self._send(b"")
                elif self._side_updates_are_due:
                    self._side_updates_are_due = False
                    if side_updates := self.side_updates():
                        await self._send(
                            WatchGameResponse(heartbeat=self._position()).SerializeToString() + side_updates
                        )
                elif not self.expects_moves and (live.game is None or live.game.state.ended):
                    return
                elif self._heartbeat_is_due:
                    await self._send(WatchGameResponse(heartbeat=self._position()).SerializeToString())
                else:
                    self._woken = loop.create_future()
                    await self._woken
        finally:
            live.watchers.discard(self.wake)

    async def _start_at(self, request: WatchGameRequest, game: Game) -> None:
        after = request.after
        self._cursor = Head(after.version, after.marker) if after.version else Head()
        if after.version and self._cursor != self._live.head:
            commit = commit_at(await self._logs.page(self._live.game_id, after.version, 1), after)
            self._cursor = Head.of(commit)
            if commit.version > after.version:
                update = Publication(commit, game).update_for(self._viewer, after.version)
                await self._call.send(WatchGameResponse(update=update))

    async def _send_next(self, game: Game) -> None:
        for step in reversed(self._live.recent):
            if step.after == self._cursor:
                return await charged_send(self._send_step(step))
        commits = await self._logs.follow(self._live.game_id, self._cursor)
        if commits is None:
            if not await self._logs.page(self._live.game_id, count=1):
                raise history_changed("The game's log is no longer in the store")
            raise history_changed()
        # Only commits that the cached game has accepted are sent. This raises if the log is unreadable.
        if not commits or commits[-1].version > self._live.head.version:
            await self._live.current()
        for commit in commits:
            self._cursor = Head.of(commit)
            self._view_is_due = self._with_views
            update = Publication(commit, game).update_for(self._viewer)
            await charged_send(self._send(WatchGameResponse(update=update).SerializeToString()))

    def _send_step(self, step: Step) -> Awaitable[None]:
        self._cursor = step.head
        if step.is_hint_to(self._viewer):
            # A client moves whenever a view has legal moves, and it is answering the last one now.
            return self._send(step.message_for(self._viewer))
        # Changes build on the last view, so a watcher that is owed one gets none.
        if self._prefers_changes and not self._view_is_due and (changes := step.changes_for(self._viewer)):
            return self._send(step.message_for(self._viewer) + changes)
        self._view_is_due = self._with_views
        return self._send(step.message_for(self._viewer), step)

    def _send(self, response: bytes, step: Step | None = None) -> Awaitable[None]:
        """Send a response, with the view and an answer if they are ready. `step` is the one at the cursor."""
        at_head = self._cursor == self._live.head
        if self._view_is_due and step is not None:
            response += step.view_for(self._viewer)
            self._view_is_due = False
        elif self._view_is_due and at_head and (game := self._live.game):
            response += WatchGameResponse(view=view_of(game, self._viewer)).SerializeToString()
            self._view_is_due = False
        if self._answers and (at_head or self._answers[0][0] <= self._cursor.version):
            response += self._answers.popleft()[1]
            self.room_for_answers.release()
        self._was_quiet = self._heartbeat_is_due = False
        return self._call.send_bytes(response)

    def _position(self) -> Position:
        position = Position(cursor=Cursor(version=self._cursor.version, marker=self._cursor.marker))
        set_time(position.time, clock.now_in(self._live.game))
        return position
