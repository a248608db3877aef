"""What a consumer could not read, or a check found to differ."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    kind: Literal["game", "result", "player", "index"]
    id: str
    """A game's or a player's id, a result's position in its log, or an index's name."""
    cause: str
    """It never names a card."""


Report = Callable[[Finding], None]
