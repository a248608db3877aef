"""A turn's time, as it is typed and as it is shown."""

import math
import re
import time

from femhundre.v1.game_pb2 import OpenGame
from femhundre_log.table.slow import DAY_SECONDS, LONGEST_TURN_SECONDS

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": DAY_SECONDS}
_MOST_SECONDS = 1000


def turn_seconds(typed: str) -> int:
    """From a number of seconds, or one with a unit or the start of one: `90`, `5m`, `3d`, `3 days`."""
    if match := re.fullmatch(r"([0-9]{1,9}) ?([a-z]*)", typed.strip().lower()):
        unit = next((seconds for name, seconds in _UNITS.items() if name.startswith(match[2])), None)
        if unit and int(match[1]) * unit <= LONGEST_TURN_SECONDS:
            return int(match[1]) * unit
    raise ValueError(f"the time for a turn is seconds, or days such as 3d, from 0 to 14d, not {typed!r}")


def time_left(game: OpenGame) -> str:
    """To follow a slow game's name in a list."""
    if not game.HasField("deadline"):
        return ""
    return f" ({time_in_words(max(0, math.ceil(game.deadline.ToMilliseconds() / 1000 - time.time())))} left)"


def time_in_words(seconds: int) -> str:
    """Days and hours, or hours and minutes, rounded up. A short time is given in seconds."""
    if seconds < _MOST_SECONDS:
        return f"{seconds} s"
    if (minutes := math.ceil(seconds / 60)) < 24 * 60:
        parts = zip(divmod(minutes, 60), ("hour", "minute"), strict=True)
    else:
        parts = zip(divmod(math.ceil(seconds / 3600), 24), ("day", "hour"), strict=True)
    return " ".join(f"{amount} {unit}{'s' * (amount > 1)}" for amount, unit in parts if amount)
