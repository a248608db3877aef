"""The whole position, and `evolve`, which folds an event into it without judging anything."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from .cards import Card, as_held, without
from .events import (
    Discarded,
    Drew,
    Event,
    GameEnded,
    GameStarted,
    LaidOff,
    Melded,
    Penalised,
    Resigned,
    RoundDealt,
    RoundEnded,
    StockRefilled,
    Took,
    TookPile,
    TurnBegan,
)
from .melds import LaidCard, TableMeld
from .rules import RULES_VERSION, Rules

T = TypeVar("T")

# "closed" lasts from one turn's end to the next one's beginning: never longer than one move's events.
# "owing" is "laying" by a seat that took the whole pile and has yet to lay its meld.
# "still owing" follows a meld that held no card from the pile, under `meld_from_pile`.
Phase: TypeAlias = Literal["closed", "picking up", "laying", "owing", "still owing"]
OWING: tuple[Phase, ...] = ("owing", "still owing")


class GameState(NamedTuple):
    """The part of the state that carries over from round to round."""

    seed: bytes
    rules: Rules
    totals: tuple[int, ...]
    resigned: frozenset[int] = frozenset()
    history: tuple[RoundEnded, ...] = ()
    ended: GameEnded | None = None
    resignations: tuple[int, ...] = ()  # the resigned seats, earliest first
    rules_version: int = RULES_VERSION


class RoundState(NamedTuple):
    """The part of the state that is reset at each deal, and that most turns do not change."""

    round: int
    dealer: int
    refills: int
    penalties: tuple[int, ...]
    has_melded: tuple[bool, ...]
    melds: tuple[TableMeld, ...]
    meld_from: tuple[Card, ...] = ()  # under `meld_from_pile`, the last whole pile that was taken


class State(NamedTuple):
    """Everything about a game, hidden cards and seed included. Show people a `view` of it instead.

    It is nested by how often each part changes, so that an event copies only a few references.
    """

    game: GameState
    table: RoundState
    hands: tuple[tuple[Card, ...], ...]
    stock: tuple[Card, ...]  # top first
    pile: tuple[Card, ...]  # bottom to top
    turn: int
    turns: int  # completed in this round
    phase: Phase

    @property
    def rules(self) -> Rules:
        return self.game.rules

    @property
    def seats(self) -> int:
        return len(self.hands)

    @property
    def round(self) -> int:
        return self.table.round

    @property
    def totals(self) -> tuple[int, ...]:
        return self.game.totals

    @property
    def resigned(self) -> frozenset[int]:
        return self.game.resigned

    @property
    def history(self) -> tuple[RoundEnded, ...]:
        return self.game.history

    @property
    def ended(self) -> GameEnded | None:
        return self.game.ended

    def __repr__(self) -> str:
        # A state that finds its way into a log line or a traceback must not give away the cards.
        status = "over" if self.ended else f"seat {self.turn} to move"
        return f"<State: round {self.round}, {status}, totals {self.totals}>"


def evolve(state: State | None, event: Event) -> State:
    """The position after an unredacted event. The state is None before a game's first event."""
    if state is not None:
        return _FOLDS[type(event)](state, event)
    if not isinstance(event, GameStarted):
        raise ValueError(f"a game begins with GameStarted, not {type(event).__name__}")
    game = GameState(event.seed, event.rules, (0,) * event.seats, rules_version=event.rules_version)
    return State(game, new_round(0, 0, event.seats), ((),) * event.seats, (), (), 0, 0, "closed")


def evolve_all(state: State, events: Iterable[Event]) -> State:
    for event in events:
        state = _FOLDS[type(event)](state, event)
    return state


def _game_started(state: State, event: GameStarted) -> State:
    raise ValueError("the game has already started")


def _round_dealt(state: State, event: RoundDealt) -> State:
    table = new_round(event.round, event.dealer, state.seats)
    return State(state.game, table, event.hands, event.stock, (event.upcard,), event.dealer, 0, "closed")


def _turn_began(state: State, event: TurnBegan) -> State:
    game, table, hands, stock, pile, _, turns, _ = state
    return State(game, table, hands, stock, pile, event.seat, turns, "picking up")


def _drew(state: State, event: Drew) -> State:
    if event.card is None:
        raise ValueError("a redacted event cannot be folded into a state")
    game, table, hands, stock, pile, turn, turns, _ = state
    hands = _put(hands, event.seat, (*hands[event.seat], event.card))
    return State(game, table, hands, stock[1:], pile, turn, turns, "laying")


def _took(state: State, event: Took) -> State:
    game, table, hands, stock, pile, turn, turns, _ = state
    hands = _put(hands, event.seat, (*hands[event.seat], event.card))
    return State(game, table, hands, stock, pile[:-1], turn, turns, "laying")


def _took_pile(state: State, event: TookPile) -> State:
    game, table, hands, stock, _, turn, turns, _ = state
    hands = _put(hands, event.seat, hands[event.seat] + event.cards)
    if game.rules.meld_from_pile:
        table = table._replace(meld_from=event.cards)
    return State(game, table, hands, stock, (), turn, turns, "owing" if event.must_meld else "laying")


def _stock_refilled(state: State, event: StockRefilled) -> State:
    table = state.table._replace(refills=state.table.refills + 1)
    return state._replace(table=table, stock=event.stock, pile=state.pile[-1:])


def _melded(state: State, event: Melded) -> State:
    game, table, hands, stock, pile, turn, turns, _ = state
    has_melded, melds = _put(table.has_melded, event.seat, True), (*table.melds, _laid(event))
    table = RoundState(*table[:4], has_melded, melds, table.meld_from)
    hands = _put(hands, event.seat, without(hands[event.seat], event.cards))
    phase: Phase = "still owing" if owes_after(state, event.cards) else "laying"
    return State(game, table, hands, stock, pile, turn, turns, phase)


def owes_after(state: State, meld: tuple[Card, ...]) -> bool:
    """Whether the seat to move would still owe a meld for the whole pile after laying this one."""
    return state.phase in OWING and not pays_for_pile(meld, state.table.meld_from)


def pays_for_pile(meld: Iterable[Card], meld_from: tuple[Card, ...]) -> bool:
    """Any meld does, unless the house rule names the cards of which it must hold one."""
    return not meld_from or any(as_held(card) in meld_from for card in meld)


def _laid_off(state: State, event: LaidOff) -> State:
    game, table, hands, stock, pile, turn, turns, phase = state
    laid = _laid(event)
    meld = laid[: event.below] + table.melds[event.meld - 1] + laid[event.below :]
    table = RoundState(*table[:5], _put(table.melds, event.meld - 1, meld), table.meld_from)
    hands = _put(hands, event.seat, without(hands[event.seat], event.cards))
    return State(game, table, hands, stock, pile, turn, turns, phase)


def _discarded(state: State, event: Discarded) -> State:
    game, table, hands, stock, pile, turn, turns, _ = state
    hands = _put(hands, event.seat, without(hands[event.seat], (event.card,)))
    return State(game, table, hands, stock, (*pile, event.card), turn, turns + 1, "closed")


def _penalised(state: State, event: Penalised) -> State:
    penalties = _put(state.table.penalties, event.seat, state.table.penalties[event.seat] + event.points)
    return state._replace(table=state.table._replace(penalties=penalties), phase="closed")


def _round_ended(state: State, event: RoundEnded) -> State:
    totals = tuple(score.total for score in event.scores)
    game = state.game._replace(totals=totals, history=(*state.history, event))
    return state._replace(game=game, phase="closed")


def _resigned(state: State, event: Resigned) -> State:
    resignations = (*state.game.resignations, event.seat)
    return state._replace(
        game=state.game._replace(resigned=frozenset(resignations), resignations=resignations)
    )


def _game_ended(state: State, event: GameEnded) -> State:
    return state._replace(game=state.game._replace(ended=event), phase="closed")


# A dict, because `match` would try the classes one by one, and every replay runs through here.
_FOLDS: dict[type[Event], Callable[[State, Any], State]] = {
    GameStarted: _game_started,
    RoundDealt: _round_dealt,
    TurnBegan: _turn_began,
    Drew: _drew,
    Took: _took,
    TookPile: _took_pile,
    StockRefilled: _stock_refilled,
    Melded: _melded,
    LaidOff: _laid_off,
    Discarded: _discarded,
    Penalised: _penalised,
    RoundEnded: _round_ended,
    Resigned: _resigned,
    GameEnded: _game_ended,
}


def new_round(number: int, dealer: int, seats: int) -> RoundState:
    return RoundState(number, dealer, 0, (0,) * seats, (False,) * seats, ())


def _laid(event: Melded | LaidOff) -> TableMeld:
    pairs = zip(event.cards, event.points, strict=True)
    return tuple([LaidCard(card, event.seat, points) for card, points in pairs])


def _put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    changed = list(items)
    changed[index] = item
    return tuple(changed)
