"""Cards and moves as people type them."""

import re
import reprlib

from .cards import PACK, Card
from .moves import Discard, Draw, LayOff, Meld, Move, Take, TakePile


class NotationError(ValueError):
    """The text is no card or move at all, as opposed to a move that the rules refuse."""


_SYMBOLS = {"C": "♣♧", "D": "♦♢", "H": "♥♡", "S": "♠♤"}
_SELECTORS = ("", "\N{VARIATION SELECTOR-15}", "\N{VARIATION SELECTOR-16}")
_PICKUPS: dict[str, Move] = {str(move): move for move in (Draw(), Take(), TakePile())}
_MELD_NUMBER = re.compile("[0-9]{1,9}")


def _spellings(card: Card) -> list[str]:
    rank, suit = card[:-1], card[-1]
    symbols = [symbol + selector for symbol in _SYMBOLS[suit] for selector in _SELECTORS]
    return [
        spelling
        for name in ((rank, "T") if rank == "10" else (rank,))
        for spelling in (name + suit, *(name + s for s in symbols), *(s + name for s in symbols))
    ]


_CARDS = {spelling: card for card in PACK for spelling in _spellings(card)}


def parse_card(text: str) -> Card:
    """Read `10H`, `th`, `10♥` or `♥T` as "10H"."""
    card = _CARDS.get(text.strip().upper())
    if card is None:
        raise NotationError(f"{reprlib.repr(text)} is not a card: write rank then suit, as in AH, 10S or QD")
    return card


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read any number of cards, separated by spaces or commas."""
    return tuple(map(parse_card, _words(text)))


def parse_move(text: str) -> Move:
    """Read a move in the form that `str(move)` writes, with cards as `parse_cards` takes them."""
    verb, *rest = _words(text) or [""]
    match verb.lower(), rest:
        case pickup, [] if pickup in _PICKUPS:
            return _PICKUPS[pickup]
        case pickup, _ if pickup in _PICKUPS:
            raise NotationError(f"{pickup} takes nothing after it")
        case "meld", [_, *_]:
            return Meld(tuple(map(parse_card, rest)))
        case "meld", _:
            raise NotationError("meld needs its cards, as in: meld AH 2H 3H")
        case "layoff", [*cards, on, meld] if cards and on.lower() == "on" and _MELD_NUMBER.fullmatch(meld):
            return LayOff(tuple(map(parse_card, cards)), int(meld))
        case "layoff", _:
            raise NotationError("layoff needs its cards and a meld's number, as in: layoff 4H 5H on 1")
        case "discard", [card]:
            return Discard(parse_card(card))
        case "discard", _:
            raise NotationError("discard needs one card, as in: discard KD")
    raise NotationError(
        f"{reprlib.repr(verb)} is not a move: use draw, take, take-pile, meld, layoff or discard"
    )


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
