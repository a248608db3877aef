"""Plays out a position that is described in JSON, with the same `decide` and `evolve` as a real game."""

import reprlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from .cards import JOKER, JOKERS, Card, packs_for
from .moves import Move, Refusal
from .notation import NotationError, parse_cards, parse_move
from .rules import HOUSE_RULES, MAX_SEATS, MIN_SEATS, Rules
from .shuffle import SEED_BYTES
from .state import GameState, State, evolve_all, new_round
from .turn import decide

T = TypeVar("T")

_REQUIRED = ("name", "hands", "pile", "stock", "moves")
_OPTIONAL = ("totals", "rules", "expect")
_VERDICT = ("refused", "round", "totals", "winner")
_MAX_TOTAL = 1_000_000


class MalformedCase(ValueError):
    """The case describes no position, or one that the packs could not give."""


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    position: State
    moves: tuple[Move, ...]
    expect: Mapping[str, Any]


def read_case(case: Mapping[str, Any]) -> Case:
    """Check a decoded JSON object and make a case of it."""
    _check_keys("a case", case, _REQUIRED + _OPTIONAL)
    if missing := [key for key in _REQUIRED if key not in case]:
        raise MalformedCase(f"the case has no {' and no '.join(missing)}")
    if not isinstance(case["name"], str):
        raise MalformedCase("name must be a string")
    expect = _object("expect", case.get("expect"), _VERDICT)
    return Case(case["name"], read_position(case), _parse_each("move", case["moves"], parse_move), expect)


def read_position(case: Mapping[str, Any]) -> State:
    """The first turn of a round, seat 0 to move. Cards that the case does not name are out of play."""
    hands = _parse_each("hand", case["hands"], parse_cards)
    seats = len(hands)
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise MalformedCase(f"a case needs {MIN_SEATS} to {MAX_SEATS} hands, not {seats}")
    pile, stock = _parse("pile", case["pile"], parse_cards), _parse("stock", case["stock"], parse_cards)
    rules = _read_rules(case.get("rules"))
    _check_copies(Counter(chain(pile, stock, *hands)), seats, rules)
    if rules.first_turn_upcard and not pile:
        raise MalformedCase("first_turn_upcard needs a card in the pile")
    game = GameState(bytes(SEED_BYTES), rules, _read_totals(case.get("totals"), seats))
    return State(game, new_round(1, seats - 1, seats), hands, stock, pile, 0, 0, "picking up")


def settle(case: Case) -> dict[str, Any]:
    """Make each move for the seat whose turn it is, and give the verdict as JSON values."""
    state = case.position
    refused = []
    for number, move in enumerate(case.moves, 1):
        if state.history:
            refused.append([number, "ROUND_OVER"])
        elif isinstance(decision := decide(state, state.turn, move), Refusal):
            refused.append([number, decision.name])
        else:
            state = evolve_all(state, decision)
    return {
        "name": case.name,
        "refused": refused,
        "round": [score.points for score in state.history[0].scores] if state.history else None,
        "totals": list(state.totals),
        "winner": state.ended.winners[0] if state.ended and len(state.ended.winners) == 1 else None,
    }


def _check_keys(what: str, given: Mapping[str, Any], known: Collection[str]) -> None:
    # A misspelt key would otherwise pass for an absent one, and the case would check less than it seems to.
    for key in given:
        if key not in known:
            raise MalformedCase(f"{what} has no key {reprlib.repr(key)}: the keys are {', '.join(known)}")


def _object(what: str, value: object, known: Collection[str]) -> Mapping[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise MalformedCase(f"{what} must be an object")
    _check_keys(what, value, known)
    return value


def _parse(what: str, value: object, parse: Callable[[str], T]) -> T:
    if not isinstance(value, str):
        raise MalformedCase(f"{what} must be a string")
    try:
        return parse(value)
    except NotationError as error:
        raise MalformedCase(f"{what}: {error}") from None


def _parse_each(what: str, values: object, parse: Callable[[str], T]) -> tuple[T, ...]:
    if not isinstance(values, list):
        raise MalformedCase(f"{what}s must be a list of strings")
    return tuple(_parse(f"{what} {number}", value, parse) for number, value in enumerate(values, 1))


def _check_copies(named: Counter[Card], seats: int, rules: Rules) -> None:
    packs = packs_for(seats)
    have = "one pack" if packs == 1 else "two packs"
    if (jokers := named.pop(JOKER, 0)) > packs * rules.jokers:
        raise MalformedCase(
            f"the case has {jokers} JK, but {have} with the house rule jokers at {rules.jokers}"
        )
    for card, copies in named.items():
        if card in JOKERS:
            raise MalformedCase(f"{card} is a joker that has been laid: until then, write JK")
        if copies > packs:
            raise MalformedCase(f"{card} is named {copies} times, but {seats} players have {have}")


def _read_rules(value: object) -> Rules:
    chosen = _object("rules", value, [rule.name for rule in HOUSE_RULES])
    try:
        return Rules(**{name: _as_int(choice) for name, choice in chosen.items()})
    except ValueError as error:
        raise MalformedCase(f"rules: {error}") from None


def _read_totals(value: object, seats: int) -> tuple[int, ...]:
    if value is None:
        return (0,) * seats
    if not isinstance(value, list) or len(value) != seats:
        raise MalformedCase(f"totals must be a list of {seats} numbers, one for each hand")
    totals = tuple(map(_as_int, value))
    if not all(type(total) is int and abs(total) <= _MAX_TOTAL for total in totals):
        raise MalformedCase(f"each total must be a whole number within {_MAX_TOTAL:,} of zero")
    return totals


def _as_int(value: Any) -> Any:
    """Some programs write 25 as 25.0, which in JSON is the same number."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
