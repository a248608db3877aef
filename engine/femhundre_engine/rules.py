"""The numbers of the game: those that are fixed, and the table of house rules that a host may choose."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

from .cards import ACE, JOKERS, RANK, Card

RULES_VERSION = 3

MIN_SEATS, MAX_SEATS = 2, 8
LOW_ACE = 5
MAX_REFILLS = 2
MAX_TURNS = 400
MAX_ROUNDS = 100


class HouseRule(NamedTuple):
    """A row of the table of house rules."""

    name: str
    default: int | bool
    limits: tuple[int, int] | None  # the least and the most, or None for a switch
    since: int  # the first version of the rules that has it


def _number(default: int, least: int, most: int, *, since: int) -> int:
    return field(default=default, metadata={"limits": (least, most), "since": since})


def _switch(*, since: int) -> bool:
    return field(default=False, metadata={"limits": None, "since": since})


@dataclass(frozen=True, slots=True)
class Rules:
    """A table's house rules. The defaults are the Norwegian ones, and stored games rely on them."""

    target: int = _number(500, 50, 2000, since=1)
    pile_penalty: int = _number(50, 0, 200, since=1)
    high_ace: int = _number(15, 5, 50, since=1)
    first_turn_upcard: bool = _switch(since=1)
    open_pile: bool = _switch(since=1)
    meld_from_pile: bool = _switch(since=2)
    rounds: int = _number(0, 0, MAX_ROUNDS, since=3)
    hand_size: int = _number(7, 5, 10, since=3)
    going_out_bonus: int = _number(50, 0, 100, since=3)
    pile_before_meld: bool = _switch(since=3)
    whole_pile_only: bool = _switch(since=3)
    no_melds_in_first_lap: bool = _switch(since=3)
    discard_to_go_out: bool = _switch(since=3)
    jokers: int = _number(0, 0, 3, since=3)
    joker_points: int = _number(25, 5, 50, since=3)

    def __post_init__(self) -> None:
        for name, _, limits, _ in HOUSE_RULES:
            value = getattr(self, name)
            if limits is None:
                if type(value) is not bool:
                    raise ValueError(f"{name} must be true or false")
            elif type(value) is not int or not limits[0] <= value <= limits[1]:
                raise ValueError(f"{name} must be a whole number from {limits[0]} to {limits[1]}")

    def points(self, card: Card) -> int:
        """What a card counts in a hand or in a meld, unless it is an ace laid below the 2."""
        if card in JOKERS:
            return self.joker_points
        rank = RANK[card]
        if rank == ACE:
            return self.high_ace
        return 5 if rank < 10 else 10

    def changes(self) -> dict[str, int | bool]:
        """The rules that differ from the defaults, by name."""
        return {
            name: value for name, default, _, _ in HOUSE_RULES if (value := getattr(self, name)) != default
        }


HOUSE_RULES = tuple(
    HouseRule(rule.name, rule.default, **rule.metadata)  # type: ignore[arg-type]
    for rule in fields(Rules)
)
DEFAULT_RULES = Rules()
PRESETS = {
    "norwegian": DEFAULT_RULES,
    "swedish": Rules(
        hand_size=6, high_ace=25, pile_before_meld=True, whole_pile_only=True, first_turn_upcard=True
    ),
    "danish": Rules(jokers=3, no_melds_in_first_lap=True, first_turn_upcard=True),
}
