"""Judges whether the clocks and the bots acted on time, by the clients' own clock as well as by the log's.

A busy machine must not pass for a fault. So "early" takes the earliest that a turn can have begun and the
latest that it can have ended, and "late" is counted in the history's beats.
"""

import math
from bisect import bisect
from itertools import pairwise
from statistics import median

from femhundre.v1.event_pb2 import GAME_END_WIN_CLAIMED, MAKER_CLOCK, MAKER_SERVER
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from tests.chaos.contents import position
from tests.chaos.replay import Replay

_MOST_BEATS_LATE = 40
"""A poll, the leases of two replicas that die in a row, and a second to spare."""
_USUAL_BEATS_LATE = 8
_EARLY_SECONDS = 0.25
"""How well a replica must know the time."""
_RECOVERY_SECONDS = 2
"""After an outage, calls that were under way may still wait this long for Redis."""


class Timekeeper:
    def __init__(self, history):
        self._history = history
        outages = [(f.began, f.ended + _RECOVERY_SECONDS) for f in history.faults if f.stops_play]
        self._beats = [at for at in history.beats if not any(began < at < end for began, end in outages)]
        self.clocks_late, self.bots_late = [], []
        """By how many beats each deadline was met."""

    def in_game(self, record, first_seen, first_sent):
        """Both map a commit's position to a time: when a client heard of it, and when one asked for it."""
        replay, seen_before, not_before = Replay(), math.inf, record.asked_for_at
        table, began = replay.table, None
        for commit in record.log:
            seen = first_seen.get(position(commit), math.inf)
            not_before = max(not_before, first_sent.get(position(commit), 0))
            deadline = table.deadline.ToMilliseconds() if table.HasField("deadline") else None
            if record.is_timed and seen < math.inf:
                yield from self._lateness(table, began, seen_before, seen)
            if deadline:
                yield from self._at_deadline(commit, deadline, began[0], seen, table.setup.turn_seconds)
            elif commit.maker == MAKER_CLOCK:
                yield "early", f"the clock moved at version {commit.version}, where none was running"
            yield from _in_absence(commit, table)
            if commit.maker == MAKER_CLOCK:
                not_before = max(not_before, began[0] + table.setup.turn_seconds - _EARLY_SECONDS)
            replay.apply(commit)
            if any(event.WhichOneof("kind") in ("turn_began", "deadline_moved") for event in commit.events):
                began = not_before, seen
                yield from _in_new_turn(commit, table)
            seen_before = seen
        if record.is_timed:
            yield from self._lateness(table, began, seen_before, math.inf)

    def _at_deadline(self, commit, deadline, earliest, seen, turn_seconds):
        if commit.maker == MAKER_CLOCK:
            if commit.time.ToMilliseconds() < deadline:
                yield "early", f"the clock moved at version {commit.version}, before its deadline"
            elif (took := seen - earliest) < turn_seconds - _EARLY_SECONDS:
                yield "early", f"version {commit.version} ended a turn of {turn_seconds} s after {took:.2f} s"
        elif commit.maker == MAKER_SERVER and self._was_calm(earliest - 2 * _RECOVERY_SECONDS, seen):
            yield "late", f"version {commit.version} gave a turn more time, though there had been no outage"

    def _was_calm(self, start, end):
        if any(fault.began < end and fault.ended > start for fault in self._history.faults):
            return False
        beats = self._history.beats
        during = beats[bisect(beats, start) : bisect(beats, end)]
        return all(later - earlier < 1 for earlier, later in pairwise([start, *during, end]))

    def _lateness(self, table, began, reached, seen):
        """The game came to `table` at the time `reached`, and moved on at the time `seen`, if ever."""
        if table.HasField("deadline"):
            due, all_late = began[1] + table.setup.turn_seconds, self.clocks_late
        elif _waits_for_a_bot(table):
            due, all_late = reached, self.bots_late
        else:
            return
        if due < seen:
            all_late.append(late := bisect(self._beats, seen) - bisect(self._beats, due))
            if late > _MOST_BEATS_LATE:
                yield (
                    "late",
                    f"version {table.cursor.version} stood {late} beats ({seen - due:.1f} s) too long",
                )

    def in_run(self):
        for who, late in (("clocks", self.clocks_late), ("bots", self.bots_late)):
            if len(late) >= 4 and median(late) > _USUAL_BEATS_LATE:
                yield "late", f"half of the {who}' moves came {median(late)} beats late or more"


def _in_absence(commit, table):
    """No turn of a run lasts five minutes, and no absence a day."""
    for event in commit.events:
        if event.seat_handed_to_bot.was_there:
            yield "early", f"version {commit.version} gave a bot the seat of a player who was there"
        is_claim = event.game_ended.reason == GAME_END_WIN_CLAIMED
        if event.HasField("player_left") or (
            is_claim and any(seat.leave_time.seconds for seat in table.seats)
        ):
            yield "early", f"version {commit.version} counted a player as having left"


def _waits_for_a_bot(table):
    goes_on = table.seats and not table.paused and not table.HasField("ended")
    return goes_on and table.seats[table.turn].control != CONTROL_PLAYER


def _in_new_turn(commit, table):
    """The run's servers add no time after a round."""
    is_clocked = table.setup.turn_seconds and table.seats[table.turn].control == CONTROL_PLAYER
    given = (
        table.deadline.ToMilliseconds() - commit.time.ToMilliseconds() if table.deadline.seconds else math.inf
    )
    if is_clocked and given != (full := 1000 * table.setup.turn_seconds):
        yield "early" if given < full else "late", f"version {commit.version} gives a turn {given} ms"
