"""Two games that differ only in the cards that one viewer has not seen."""

import random
from dataclasses import replace

from femhundre_engine import (
    Discarded,
    Drew,
    Event,
    GameStarted,
    LaidOff,
    Melded,
    RoundDealt,
    State,
    StockRefilled,
    Took,
    TookPile,
    evolve,
)
from femhundre_engine.cards import PACK
from tests.engine.tables import seed


def fold(events: list[Event]) -> State:
    state = None
    for event in events:
        state = evolve(state, event)
    return state


def twin(events: list[Event], viewer: int | None, rng: random.Random) -> list[Event]:
    """The first round's events so far, with another seed and the unseen cards changed for one another."""
    unseen = sorted({*PACK, *["JK"] * events[0].rules.jokers} - _seen(events, viewer))
    swap = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True))

    def swapped(cards):
        return tuple(swap.get(card, card) for card in cards)

    def restacked(stock, later):
        drawn = 0
        for event in later:
            if isinstance(event, StockRefilled):
                break
            drawn += isinstance(event, Drew)
        return swapped(stock[:drawn] + tuple(rng.sample(stock[drawn:], len(stock) - drawn)))

    def change(event, later):
        match event:
            case GameStarted():
                return replace(event, seed=seed(-1))
            case RoundDealt():
                return replace(
                    event, hands=tuple(map(swapped, event.hands)), stock=restacked(event.stock, later)
                )
            case StockRefilled():
                return replace(event, stock=restacked(event.stock, later))
            case Drew():
                return replace(event, card=swap.get(event.card, event.card))
        return event

    return [change(event, events[index + 1 :]) for index, event in enumerate(events)]


def _seen(events: list[Event], viewer: int | None) -> set[str]:
    """Worked out from the rules of the table, so as not to trust `redact`."""
    seen = set()
    for event in events:
        match event:
            case RoundDealt():
                seen |= {event.upcard, *(() if viewer is None else event.hands[viewer])}
            case Drew() if event.seat == viewer:
                seen.add(event.card)
            case Discarded() | Took():
                seen.add(event.card)
            case Melded() | LaidOff() | TookPile():
                seen.update(card.partition("=")[0] for card in event.cards)
    return seen
