"""Compares a commit's events, one by one, with those that should be there."""

from collections.abc import Iterable
from copy import copy
from typing import NoReturn

import femhundre_engine as engine
from femhundre.v1.event_pb2 import Event
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.codec import encode_event
from femhundre_log.differences import how_event_differs, name_of


class Fault(Exception):
    """Why the event at `index` in the commit is wrong."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


class Comparison:
    def __init__(self, commit: Commit, setup: GameSetup, clocked: set[int]) -> None:
        """`clocked` holds the seats whose turns get a deadline, if the game has a clock."""
        self._commit = commit
        self._setup = setup
        self._events: list[Event] = commit.events[:]
        self._index = 0
        self._pause_allowed = False
        self._clocked = clocked

    def upcoming(self) -> Event | None:
        return self._events[self._index] if self._index < len(self._events) else None

    def fail(self, reason: str) -> NoReturn:
        raise Fault(min(self._index, len(self._events) - 1), reason)

    def expect(self, expected: Event) -> None:
        found = self.upcoming()
        if found is None:
            self.fail(f"by the rules {name_of(expected)} follows in the same commit")
        kind = expected.WhichOneof("kind")
        if kind in ("turn_began", "deadline_moved") and found.WhichOneof("kind") == kind:
            expected = self._with_deadline(expected, found, kind)
        if found != expected:
            self.fail(how_event_differs(found, expected))
        self._pause_allowed |= kind == "round_ended"
        self._index += 1

    def expect_all(self, events: Iterable[engine.Event]) -> None:
        for event in events:
            self.expect(encode_event(event, self._setup))

    def _with_deadline(self, expected: Event, found: Event, kind: str) -> Event:
        seconds = self._setup.turn_seconds
        if not seconds or (kind == "turn_began" and expected.turn_began.seat not in self._clocked):
            return expected
        deadline = getattr(found, kind).deadline
        spare = deadline.ToMilliseconds() - self._commit.time.ToMilliseconds() - 1000 * seconds
        # How long a server pauses between rounds is its own setting.
        if spare < 0 or (spare > 0 and not self._pause_allowed):
            self.fail(f"the deadline must give the player {seconds} seconds")
        timed = copy(expected)  # the codec shares the events that it gives
        getattr(timed, kind).deadline.CopyFrom(deadline)
        return timed

    def finish(self, caller: int | None) -> None:
        if extra := self.upcoming():
            self.fail(f"by the rules the commit ends before this {name_of(extra)}")
        if self._commit.HasField("receipt") and self._commit.receipt.seat != caller:
            self.fail("the receipt is not that of the player who made the commit")
