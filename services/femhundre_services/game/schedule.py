"""When the server must next act in a game. Times are Unix milliseconds."""

import time

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log import Game
from femhundre_services.runtime.settings import Settings

LEASE = 1200
"""How long a replica has for a deadline before another may take it."""


def now() -> int:
    return time.time_ns() // 1_000_000


def millis(moment: Timestamp) -> int:
    return moment.seconds * 1000 + moment.nanos // 1_000_000


def set_time(moment: Timestamp, at: int) -> None:
    moment.seconds = at // 1000
    moment.nanos = at % 1000 * 1_000_000


def is_servers_turn(game: Game) -> bool:
    """Whether the server acts next without waiting for anyone: for a bot, or to report the result."""
    if game.deadline is not None or game.attendance.paused:
        return False
    return game.state.ended is not None or game.control(game.state.turn) != CONTROL_PLAYER


def patience(game: Game, settings: Settings) -> int:
    """For how long the game may stand still before it is abandoned."""
    return int(
        1000 * (settings.abandon_after if game.setup.turn_seconds else settings.abandon_unclocked_after)
    )


def due(game: Game, settings: Settings) -> int:
    """When the clock runs out, the bot moves, the result is reported or the game is abandoned."""
    if game.deadline is not None:
        return millis(game.deadline)
    if not is_servers_turn(game):
        return millis(game.time) + patience(game, settings)
    pause = 0 if game.state.ended else settings.bot_pause
    if pause and game.state.history and game.version == game.round_version + 1:
        pause += settings.round_pause / 2
    return millis(game.time) + int(1000 * pause)
