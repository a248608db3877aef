"""The numbers of the game: those that are fixed, and the house rules that a table may choose."""

from dataclasses import dataclass

from .cards import ACE, RANK, Card

RULES_VERSION = 3

MIN_SEATS, MAX_SEATS = 2, 8
HAND_SIZE = 7
LOW_ACE = 5
GOING_OUT_BONUS = 50
MAX_REFILLS = 2
MAX_TURNS = 400
MAX_ROUNDS = 100

RANGES = {"target": (50, 2000), "pile_penalty": (0, 200), "high_ace": (5, 50)}
_SWITCHES = ("first_turn_upcard", "open_pile", "meld_from_pile")


@dataclass(frozen=True, slots=True)
class Rules:
    """A table's house rules. The defaults are the Norwegian ones."""

    target: int = 500
    pile_penalty: int = 50
    high_ace: int = 15
    first_turn_upcard: bool = False
    open_pile: bool = False
    meld_from_pile: bool = False

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if type(value) is not int or not least <= value <= most:
                raise ValueError(f"{name} must be a whole number from {least} to {most}")
        for name in _SWITCHES:
            if type(getattr(self, name)) is not bool:
                raise ValueError(f"{name} must be true or false")

    def points(self, card: Card) -> int:
        """What a card counts in a hand or in a meld, unless it is an ace laid below the 2."""
        rank = RANK[card]
        if rank == ACE:
            return self.high_ace
        return 5 if rank < 10 else 10


DEFAULT_RULES = Rules()
