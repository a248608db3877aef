"""What has happened in a game. Events record outcomes, so folding them needs no rules.

Seats count from 0, melds and rounds from 1. In a redacted event a hidden field is `()`, None or b"",
and the count beside it still tells how many cards there were.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from .cards import Card
from .rules import Rules


class RoundEnd(Enum):
    WENT_OUT = auto()
    STOCK_EXHAUSTED = auto()
    TURN_LIMIT = auto()

    def __repr__(self) -> str:
        return str(self)


class GameEnd(Enum):
    TARGET_REACHED = auto()
    ROUND_LIMIT = auto()
    ALL_RESIGNED = auto()
    IDLE = auto()
    OPERATOR = auto()
    CALLED_OFF = auto()
    OTHERS_RESIGNED = auto()
    WIN_CLAIMED = auto()
    IDLE_AFTER_RESIGNATION = auto()
    TIME_LIMIT = auto()
    STOPPED = auto()

    @property
    def abandoned(self) -> bool:
        """Whether the game was given up with no winners."""
        return self in (
            GameEnd.ALL_RESIGNED,
            GameEnd.IDLE,
            GameEnd.OPERATOR,
            GameEnd.CALLED_OFF,
            GameEnd.STOPPED,
        )

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, slots=True)
class SeatScore:
    """One seat's round. `in_hand` and `penalties` are positive; `total` is the game's total after it."""

    hand: tuple[Card, ...]
    laid: int
    in_hand: int
    bonus: int
    penalties: int
    total: int

    @property
    def points(self) -> int:
        return self.laid - self.in_hand + self.bonus - self.penalties


@dataclass(frozen=True, slots=True)
class GameStarted:
    rules_version: int
    seats: int
    rules: Rules
    seed_hash: bytes
    seed: bytes


@dataclass(frozen=True, slots=True)
class RoundDealt:
    """`stock` reads top first."""

    round: int
    dealer: int
    hands: tuple[tuple[Card, ...], ...]
    hand_counts: tuple[int, ...]
    upcard: Card
    stock: tuple[Card, ...]
    stock_count: int


@dataclass(frozen=True, slots=True)
class TurnBegan:
    seat: int


@dataclass(frozen=True, slots=True)
class Drew:
    seat: int
    card: Card | None


@dataclass(frozen=True, slots=True)
class Took:
    seat: int
    card: Card


@dataclass(frozen=True, slots=True)
class TookPile:
    """`cards` reads bottom to top. `must_meld` says that the seat now owes a meld in this turn."""

    seat: int
    cards: tuple[Card, ...]
    count: int
    must_meld: bool


@dataclass(frozen=True, slots=True)
class StockRefilled:
    """All of the pile but its top card became this stock, top first."""

    stock: tuple[Card, ...]
    count: int


@dataclass(frozen=True, slots=True)
class Melded:
    """`cards` is in table order, and `points` has an entry for each."""

    seat: int
    meld: int
    cards: tuple[Card, ...]
    points: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class LaidOff:
    """The first `below` of the cards go before the meld's present cards, and the rest after them."""

    seat: int
    meld: int
    cards: tuple[Card, ...]
    points: tuple[int, ...]
    below: int


@dataclass(frozen=True, slots=True)
class Discarded:
    seat: int
    card: Card


@dataclass(frozen=True, slots=True)
class Penalised:
    """The seat took the whole pile and did not lay the meld that it owed. `points` is positive."""

    seat: int
    points: int


@dataclass(frozen=True, slots=True)
class RoundEnded:
    """`seat` is the one whose turn it was. `scores` is by seat, and shows every hand."""

    round: int
    reason: RoundEnd
    seat: int
    scores: tuple[SeatScore, ...]


@dataclass(frozen=True, slots=True)
class Resigned:
    seat: int


@dataclass(frozen=True, slots=True)
class GameEnded:
    """`places` is by seat and counts from 1. Equal totals share a place, and resigned seats come last."""

    reason: GameEnd
    totals: tuple[int, ...]
    places: tuple[int, ...]
    winners: tuple[int, ...]
    seed: bytes


Event: TypeAlias = (
    GameStarted
    | RoundDealt
    | TurnBegan
    | Drew
    | Took
    | TookPile
    | StockRefilled
    | Melded
    | LaidOff
    | Discarded
    | Penalised
    | RoundEnded
    | Resigned
    | GameEnded
)
