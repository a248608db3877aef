"""Judges whether updates are prompt again once the faults are over.

A replica that has lost its subscription still polls, so nothing else would show that it is seconds late.
"""

import math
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
        for delays in _delays_by_spectator(record):
            before += [delay for sent, delay in delays if sent + delay < first_fault]
            if len(calm := [delay for sent, delay in delays if sent > history.calm_from]) >= _FEWEST_UPDATES:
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


def _delays_by_spectator(record):
    """For each update that a request caused: when that was first sent, and how long its update took."""
    sent = {answer.version: each.first_sent for each in reversed(record.requests) for answer in each.answers}
    sent.pop(0, None)
    for watch in record.watches:
        if watch.viewer is None and not watch.is_late:  # A player does not read while waiting for an answer.
            messages = [(at, PlayResponse.FromString(data)) for at, data in watch.messages if data]
            got = {message.update.cursor.version: at for at, message in reversed(messages)}
            yield [(sent[version], got[version] - sent[version]) for version in got.keys() & sent.keys()]
