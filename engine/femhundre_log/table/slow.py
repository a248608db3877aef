"""Slow games: those whose clock gives days for a turn, so that nobody is expected to stay at the table."""

from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.table_pb2 import Table

DAY_SECONDS = 24 * 3600
LONGEST_TURN_SECONDS = 14 * DAY_SECONDS


def is_slow(setup: GameSetup | Table) -> bool:
    return setup.turn_seconds >= DAY_SECONDS
