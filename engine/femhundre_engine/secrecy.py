"""What a viewer may see, of an event and of a position. A viewer is a seat, or None for a spectator."""

from dataclasses import dataclass, replace
from functools import lru_cache

from .cards import Card, in_order
from .events import Drew, Event, GameStarted, RoundDealt, StockRefilled, TookPile
from .melds import LaidCard
from .moves import Move
from .rules import Rules
from .state import State
from .turn import legal_moves


@dataclass(frozen=True, slots=True)
class View:
    """The table from one seat, or from beside it. Tuples of counts, flags and points are by seat."""

    seat: int | None
    rules: Rules
    round: int
    dealer: int
    turn: int  # the seat to move
    turns: int  # completed in this round
    refills: int
    drawn: bool  # the seat to move has picked up
    must_meld: bool  # it took the whole pile and has yet to lay its meld
    hand: tuple[Card, ...]  # sorted
    hand_counts: tuple[int, ...]
    has_melded: tuple[bool, ...]
    penalties: tuple[int, ...]  # in this round
    totals: tuple[int, ...]
    stock_count: int
    pile_count: int
    pile: tuple[Card, ...]  # only the top card, or with `open_pile` all of it from the bottom
    melds: tuple[tuple[LaidCard, ...], ...]
    legal_moves: tuple[Move, ...]
    over: bool


@dataclass(frozen=True, slots=True)
class Revealed:
    """The cards that views hide. `stock` reads top first and `pile` bottom to top."""

    hands: tuple[tuple[Card, ...], ...]
    stock: tuple[Card, ...]
    pile: tuple[Card, ...]


@lru_cache(8)
def _drew_unseen(seat: int) -> Drew:
    return Drew(seat, None)


def redact(event: Event, viewer: int | None, rules: Rules) -> Event:
    """The event as the viewer sees it: the very same object if it hides nothing from them."""
    match event:
        case Drew() if event.seat != viewer:
            return _drew_unseen(event.seat)
        case TookPile() if event.seat != viewer and not rules.open_pile:
            return replace(event, cards=())
        case RoundDealt():
            hands = tuple(hand if seat == viewer else () for seat, hand in enumerate(event.hands))
            return replace(event, hands=hands, stock=())
        case StockRefilled():
            return replace(event, stock=())
        case GameStarted():
            return replace(event, seed=b"")
        case _:
            return event


def view(state: State, viewer: int | None) -> View:
    """The position as the viewer sees it, with their legal moves."""
    game, table, hands, stock, pile, turn, turns, phase = state
    if viewer is not None and not 0 <= viewer < len(hands):
        raise ValueError(f"there is no seat {viewer} at a table of {len(hands)}")
    return View(
        seat=viewer,
        rules=game.rules,
        round=table.round,
        dealer=table.dealer,
        turn=turn,
        turns=turns,
        refills=table.refills,
        drawn=phase in ("laying", "owing"),
        must_meld=phase == "owing",
        hand=() if viewer is None else in_order(hands[viewer]),
        hand_counts=tuple(map(len, hands)),
        has_melded=table.has_melded,
        penalties=table.penalties,
        totals=game.totals,
        stock_count=len(stock),
        pile_count=len(pile),
        pile=pile if game.rules.open_pile else pile[-1:],
        melds=table.melds,
        legal_moves=() if viewer is None else legal_moves(state, viewer),
        over=game.ended is not None,
    )


def reveal(state: State) -> Revealed:
    """All the cards, for finished games and for operators."""
    return Revealed(tuple(map(in_order, state.hands)), state.stock, state.pile)
