"""Players who begin a turn only once their inbox has told them of it, and the check of those inboxes."""

import asyncio
from collections import Counter
from contextlib import aclosing, suppress

from femhundre.v1.inbox_pb2 import NOTICE_KIND_GAME_BEGAN, NOTICE_KIND_GAME_ENDED, NOTICE_KIND_YOUR_TURN
from tests.chaos.contents import CARD
from tests.chaos.viewers import Player

_SECONDS_BEFORE_READING_ON = 0.5


class ToldPlayer(Player):
    """`inbox` is the Python client's, which resumes by itself. Its first message has been read."""

    def __init__(self, inbox, *arguments):
        super().__init__(*arguments)
        self._inbox, self._news = inbox, asyncio.Event()
        self._messages = self._record.inboxes[self._seat] = []
        self._turn_version = self._told_version = 0
        self._is_waiting = False

    async def run(self):
        await asyncio.gather(super().run(), self._read_inbox())

    async def _read_inbox(self):
        async with aclosing(self._inbox):
            async for message in self._inbox:
                self._messages.append(message)
                for notice in message.notices:
                    if notice.kind == NOTICE_KIND_GAME_ENDED:
                        return
                    if notice.kind == NOTICE_KIND_YOUR_TURN:
                        self._told_version = max(self._told_version, notice.version)
                        self._news.set()

    async def _hear(self, message, stream):
        if any(event.HasField("turn_began") for event in message.update.events):
            self._turn_version = message.update.cursor.version
        if self._is_waiting and message.HasField("heartbeat"):
            await self._act(self.view, stream)
        await super()._hear(message, stream)

    async def _act(self, view, stream):
        self._news.clear()
        if view.legal_moves and self._told_version < self._turn_version:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), _SECONDS_BEFORE_READING_ON)
        self._is_waiting = bool(view.legal_moves) and self._told_version < self._turn_version
        if not self._is_waiting:
            await super()._act(view, stream)


def in_inboxes(record, game, history, tally):
    for seat, messages in record.inboxes.items():
        notices = [notice for message in messages for notice in message.notices]
        kinds = Counter(notice.kind for notice in notices)
        told = Counter(notice.version for notice in notices if notice.kind == NOTICE_KIND_YOUR_TURN)
        tally["turns told"] += len(told)
        if game.state.ended and not (kinds[NOTICE_KIND_GAME_BEGAN] and kinds[NOTICE_KIND_GAME_ENDED]):
            yield "untold", f"seat {seat} was not told of both the game's start and its end"
        # A failover may undo a turn that was told, and so let the next pass untold or come twice.
        if history.shown_is_durable and not game.attendance.handovers:
            turns = Counter(commit.version for commit in record.log if _begins_turn(commit, seat))
            if missed := turns - told:
                yield "untold", f"seat {seat} was not told of its turn at version {min(missed)}"
            if extra := told - turns:
                yield "repeat", f"seat {seat} was told of a turn at version {min(extra)} once too often"
        if any(CARD.search(str(message)) for message in messages):
            yield "leak", f"the inbox of seat {seat} names a card"


def _begins_turn(commit, seat):
    return any(event.HasField("turn_began") and event.turn_began.seat == seat for event in commit.events)
