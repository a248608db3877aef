"""A game's times, and who acts next. Times are Unix milliseconds."""

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log.table.game import Game

OVERDUE_AFTER = 5 * 60 * 1000
"""With no clock, a turn that has lasted this long is overdue, and another player may seat a bot for it."""


def millis(moment: Timestamp) -> int:
    return moment.seconds * 1000 + moment.nanos // 1_000_000


def set_time(moment: Timestamp, at: int) -> None:
    moment.seconds = at // 1000
    moment.nanos = at % 1000 * 1_000_000


def overdue_at(game: Game) -> int:
    return millis(game.turn_time) + OVERDUE_AFTER


def is_last_round(setup: GameSetup, now: int) -> bool:
    """Whether the game's time limit has passed."""
    return setup.HasField("last_round_time") and now >= millis(setup.last_round_time)


def is_servers_turn(game: Game) -> bool:
    """Whether the server acts next without waiting for anyone: for a bot, or to report the result."""
    if game.deadline is not None or game.attendance.paused:
        return False
    return game.state.ended is not None or game.control(game.state.turn) != CONTROL_PLAYER
