"""The moves, and the reasons for refusing one. `str(move)` gives the notation."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from .cards import Card


@dataclass(frozen=True, slots=True)
class Draw:
    """Pick up the top of the stock."""

    def __str__(self) -> str:
        return "draw"


@dataclass(frozen=True, slots=True)
class Take:
    """Pick up the top card of the pile."""

    def __str__(self) -> str:
        return "take"


@dataclass(frozen=True, slots=True)
class TakePile:
    """Pick up the whole pile."""

    def __str__(self) -> str:
        return "take-pile"


@dataclass(frozen=True, slots=True)
class Meld:
    """Lay a new set or run. The cards may be named in any order."""

    cards: tuple[Card, ...]

    def __str__(self) -> str:
        return f"meld {' '.join(self.cards)}"


@dataclass(frozen=True, slots=True)
class LayOff:
    """Add cards to a meld on the table. Melds count from 1 in the order laid."""

    cards: tuple[Card, ...]
    meld: int

    def __str__(self) -> str:
        return f"layoff {' '.join(self.cards)} on {self.meld}"


@dataclass(frozen=True, slots=True)
class Discard:
    """Put a card on the pile, which ends the turn."""

    card: Card

    def __str__(self) -> str:
        return f"discard {self.card}"


Pickup: TypeAlias = Draw | Take | TakePile
Move: TypeAlias = Draw | Take | TakePile | Meld | LayOff | Discard


class Refusal(Enum):
    """The rule that a move breaks. Where it breaks several, the earliest here is given."""

    GAME_OVER = auto()
    NOT_YOUR_TURN = auto()
    ALREADY_DRAWN = auto()
    MUST_DRAW_FIRST = auto()
    FIRST_DRAW_FROM_STOCK = auto()
    WHOLE_PILE_ONLY = auto()
    NOT_IN_FIRST_LAP = auto()
    MUST_MELD_FIRST = auto()
    NO_SUCH_MELD = auto()
    CARD_NOT_IN_HAND = auto()
    NOT_A_MELD = auto()
    DOES_NOT_FIT = auto()
    JOKER_UNCLEAR = auto()
    MUST_KEEP_A_CARD = auto()
    # These two are about a request of several moves, so only `decide_all` gives them.
    PICKUP_NOT_ALONE = auto()
    MOVE_AFTER_TURN_END = auto()

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, slots=True)
class Refused:
    """Why a request of several moves was refused, and at which of them, counting from 0."""

    reason: Refusal
    index: int
