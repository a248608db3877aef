"""Positions drawn as text, and games played by simple policies."""

import hashlib
import random
from collections.abc import Callable, Iterator
from itertools import chain

from femhundre_engine import (
    Event,
    Move,
    Refusal,
    Rules,
    State,
    decide,
    evolve,
    legal_moves,
    parse_move,
    start,
)
from femhundre_engine.referee import read_position
from femhundre_engine.rules import DEFAULT_RULES
from femhundre_engine.state import evolve_all

Policy = Callable[[State], Move]


def seed(number: int) -> bytes:
    return hashlib.sha256(f"test/{number}".encode()).digest()


def position(*hands: str, pile: str = "", stock: str = "", totals: list[int] | None = None, **rules) -> State:
    return read_position(
        {"hands": list(hands), "pile": pile, "stock": stock, "totals": totals, "rules": rules}
    )


def attempt(state: State, move: str) -> tuple[Event, ...] | Refusal:
    return decide(state, state.turn, parse_move(move))


def after(state: State, *moves: str) -> State:
    for move in moves:
        events = attempt(state, move)
        assert not isinstance(events, Refusal), f"{move}: {events}"
        state = evolve_all(state, events)
    return state


def new_game(seats: int, number: int = 0, rules: Rules = DEFAULT_RULES) -> State:
    started, *events = start(seats, seed(number), rules)
    return evolve_all(evolve(None, started), events)


def play(state: State, policy: Policy) -> Iterator[tuple[tuple[Event, ...], State]]:
    """Each move's events and the state after them, until the game ends."""
    while not state.ended:
        events = decide(state, state.turn, policy(state))
        assert not isinstance(events, Refusal), events
        state = evolve_all(state, events)
        yield events, state


def at_random(rng: random.Random) -> Policy:
    return lambda state: rng.choice(legal_moves(state, state.turn))


def all_cards(state: State) -> list[str]:
    laid = [laid.card.partition("=")[0] for meld in state.table.melds for laid in meld]
    return sorted(chain(laid, state.stock, state.pile, *state.hands))
