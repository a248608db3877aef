"""What a seat knows, as arrays that house rules only add to. docs/python/learning.md has the layout."""

import struct
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from femhundre_engine import Rules, View
from femhundre_engine.bots.sharp.memory import SeenCards
from femhundre_engine.cards import JOKER, JOKERS, PACK
from femhundre_engine.melds import TableMeld, openings
from femhundre_engine.rules import HOUSE_RULES, MAX_REFILLS, MAX_ROUNDS, MAX_SEATS, MAX_TURNS
from femhundre_rl.actions import actions_under

Observation: TypeAlias = dict[str, NDArray[Any]]

_PLANES = 6 + MAX_SEATS
_CARD_COUNTS = _PLANES * len(PACK)
_OF_A_SEAT, _OF_THE_TABLE = struct.Struct("7f"), struct.Struct("13f")
_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)
_SEATS_AT = _CARD_COUNTS * _FLOAT32.itemsize
_TABLE_AT = _SEATS_AT + MAX_SEATS * _OF_A_SEAT.size
_SIZE = (_TABLE_AT + _OF_THE_TABLE.size) // _FLOAT32.itemsize
_BOUND = 100_000  # beyond any total, in hundreds of points
# The jokers' counts come after everything else, so that the rest lies where it does without them.
_HAND, _TOP, _PILE, _LAID, _OPENINGS, _OWED, *_KNOWN = [
    {card: plane * len(PACK) + place for place, card in enumerate(PACK)}
    | dict.fromkeys(JOKERS, _SIZE + plane)
    for plane in range(_PLANES)
]
_LATER_RULES = [rule for rule in HOUSE_RULES if rule.since >= 3]


def observation_space(rules: Rules) -> spaces.Space[Any]:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(-_BOUND, _BOUND, (_size(rules.jokers),), np.float32),
        "action_mask": spaces.Box(0, 1, (len(actions_under(rules)),), np.int8),
    }
    if later := _later_rules(rules):
        parts["house_rules"] = spaces.Box(0, 1, (len(later),), np.float32)
    return spaces.Dict(**parts)  # type: ignore[arg-type]


def _size(jokers: int) -> int:
    return _SIZE + _PLANES if jokers else _SIZE


@lru_cache(16)
def _later_rules(rules: Rules) -> tuple[float, ...]:
    """The rules that `observation` has no place for, as shares of their most. Empty at their defaults."""
    if rules.changes().keys().isdisjoint(rule.name for rule in _LATER_RULES):
        return ()
    return tuple(getattr(rules, name) / (limits[1] if limits else 1) for name, _, limits, _ in _LATER_RULES)


def observe(view: View, seen: SeenCards, actions: Iterable[int]) -> Observation:
    """Nothing here is hidden from the seat: `seen` follows only the cards that lay face up."""
    assert view.seat is not None
    seats, rules = len(view.totals), view.rules
    with_melds, laid_points = _melds_observed(view.melds, rules.jokers)
    floats = with_melds[:]  # NumPy is slower than `array` at setting single numbers

    for card in view.hand:
        floats[_HAND[card]] += 1.0
    for card in seen.pile:
        floats[_PILE[card]] += 1.0
    for card in view.meld_from:
        floats[_OWED[card]] += 1.0
    if view.pile:
        floats[_TOP[view.pile[-1]]] = 1.0
    for place in range(seats):
        plane, seat = _KNOWN[place], (view.seat + place) % seats
        for card in seen.held[seat]:
            floats[plane[card]] += 1.0
        _OF_A_SEAT.pack_into(
            floats,
            _SEATS_AT + place * _OF_A_SEAT.size,
            1,
            seat == view.turn,
            view.has_melded[seat],
            view.hand_counts[seat] / 10,
            laid_points[seat] / 100,
            view.penalties[seat] / 100,
            view.totals[seat] / 100,
        )
    _OF_THE_TABLE.pack_into(
        floats,
        _TABLE_AT,
        view.drawn,
        view.must_meld,
        view.stock_count / 10,
        view.pile_count / 10,
        view.turns / MAX_TURNS,
        view.refills / MAX_REFILLS,
        view.round / MAX_ROUNDS,
        rules.target / 100,
        rules.pile_penalty / 100,
        rules.high_ace / 100,
        rules.first_turn_upcard,
        rules.open_pile,
        rules.meld_from_pile,
    )

    mask = bytearray(len(actions_under(rules)))
    for action in actions:
        mask[action] = 1
    observed: Observation = {
        "observation": np.frombuffer(floats, _FLOAT32),
        "action_mask": np.frombuffer(mask, _INT8),
    }
    if later := _later_rules(rules):
        observed["house_rules"] = np.array(later, _FLOAT32)
    return observed


@lru_cache(256)
def _melds_observed(melds: tuple[TableMeld, ...], jokers: int) -> tuple["array[float]", tuple[int, ...]]:
    """An observation of the melds alone, and each seat's points in them. Most moves change neither."""
    floats, points_by_seat = array("f", bytes(_size(jokers) * _FLOAT32.itemsize)), [0] * MAX_SEATS
    for meld in melds:
        for card in openings(meld):
            floats[_OPENINGS[card]] += 1.0
        if jokers and openings(meld):
            floats[_OPENINGS[JOKER]] += 1.0
        for card, seat, points in meld:
            floats[_LAID[card]] += 1.0
            points_by_seat[seat] += points
    return floats, tuple(points_by_seat)
