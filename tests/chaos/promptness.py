"""Judges whether updates are prompt again once the faults are over.

A replica that has lost its subscription still polls, so nothing else would show that it is seconds late.
What counts is how long a spectator heard nothing while an update was due. One who is working through
a backlog, as after a frozen replica, is behind but hears all the time.
"""

import math
from itertools import pairwise
from statistics import median

from femhundre.v1.game_pb2 import PlayResponse

_SECONDS = 1
_FEWEST_UPDATES = 3


def in_promptness(history, tally):
    if history.calm_from == math.inf:
        return
    first_fault = min((fault.began for fault in history.faults), default=0)
    before, after = [], []
    for record in history.games:
        for waits in _waits_by_spectator(record):
            before += [silence for _, got, silence in waits if got < first_fault]
            if (
                len(calm := [silence for sent, _, silence in waits if sent > history.calm_from])
                >= _FEWEST_UPDATES
            ):
                after.append((median(calm), record.game_id))
                tally["updates after the faults"] += len(calm)
    if not after:
        yield "slow", "no spectator had updates once the faults were over"
    # On a busy machine, they were slow before the faults too.
    elif (worst := max(after))[0] > _SECONDS + 4 * median(before or [0]):
        yield (
            "slow",
            f"after the faults, half of a spectator's updates of {worst[1]} took {worst[0]:.2f} s or more",
        )


def _waits_by_spectator(record):
    """For each update that a request caused: the time of each of the two, and the longest silence between."""
    sent = {answer.version: each.first_sent for each in reversed(record.requests) for answer in each.answers}
    sent.pop(0, None)
    for watch in record.watches:
        if watch.viewer is None and not watch.is_late:  # A player does not read while waiting for an answer.
            heard = [(at, PlayResponse.FromString(data)) for at, data in watch.messages if data]
            got = {message.update.cursor.version: at for at, message in reversed(heard)}
            times = [at for at, _ in heard]
            spans = [(sent[version], got[version]) for version in got.keys() & sent.keys()]
            yield [(*span, _longest_silence(times, *span)) for span in spans]


def _longest_silence(times, sent, got):
    between = [at for at in times if sent < at < got]
    return max(later - earlier for earlier, later in pairwise([sent, *between, got]))
