"""The rules of a turn: pick up, lay, discard. `decide` judges a move and `legal_moves` lists them."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias, assert_never

from .cards import JOKER, PACK, Card, in_order, without
from .events import (
    Discarded,
    Drew,
    Event,
    LaidOff,
    Melded,
    Penalised,
    RoundEnd,
    StockRefilled,
    Took,
    TookPile,
    TurnBegan,
)
from .game import end_round
from .jokers import joker_openings, melds_with_jokers, namings
from .melds import arrange, fit, melds_in, openings, points_of_lay_off, points_of_meld
from .moves import Discard, Draw, LayOff, Meld, Move, Pickup, Refusal, Refused, Take, TakePile
from .rules import MAX_REFILLS, MAX_TURNS
from .shuffle import shuffled
from .state import OWING, State, evolve_all, owes_after

Decision: TypeAlias = tuple[Event, ...] | Refusal

_DRAW, _TAKE, _TAKE_PILE = Draw(), Take(), TakePile()
DISCARDS = {card: Discard(card) for card in (*PACK, JOKER)}
_meld_move = cache(Meld)  # there are only 759 different melds, and 470 listed ones with jokers


def decide(state: State, seat: int, move: Move) -> Decision:
    """All that follows from a move, as far as the next turn or the end of the game, or why it is refused."""
    if refusal := _out_of_turn(state, seat):
        return refusal
    if isinstance(move, Pickup):
        if state.phase != "picking up":
            return Refusal.ALREADY_DRAWN
    elif state.phase == "picking up":
        return Refusal.MUST_DRAW_FIRST
    match move:
        case Discard():
            return _discard(state, seat, move.card)
        case Draw():
            return _draw(state, seat)
        case Take():
            return _take(state, seat)
        case Meld():
            return _meld(state, seat, move.cards)
        case LayOff():
            return _lay_off(state, seat, move.cards, move.meld)
        case TakePile():
            return _take_pile(state, seat)
        case _:
            assert_never(move)


def decide_all(state: State, seat: int, moves: Sequence[Move]) -> tuple[tuple[Event, ...], State] | Refused:
    """Judge one request of several moves, all or none, and give their events and the state after them.

    A refusal must not reveal cards that the rolled-back moves would have shown. So a pickup must be the
    only move of its request, and a move after the turn's end is refused without being judged.
    """
    if not moves:
        raise ValueError("a request needs at least one move")
    if len(moves) > 1:
        if refusal := _out_of_turn(state, seat):
            return Refused(refusal, 0)
        for index, move in enumerate(moves):
            if isinstance(move, Pickup):
                return Refused(Refusal.PICKUP_NOT_ALONE, index)
    events: tuple[Event, ...] = ()
    for index, move in enumerate(moves):
        if events and not isinstance(events[-1], Melded | LaidOff):
            return Refused(Refusal.MOVE_AFTER_TURN_END, index)
        decision = decide(state, seat, move)
        if isinstance(decision, Refusal):
            return Refused(decision, index)
        events += decision
        state = evolve_all(state, decision)
    return events, state


def legal_moves(state: State, seat: int) -> tuple[Move, ...]:
    """Every pickup, meld, one-card lay-off and discard that `decide` would accept, each once.

    Of the melds with jokers, only those of three cards are listed.
    """
    if _out_of_turn(state, seat):
        return ()
    if state.phase == "picking up":
        take = () if _why_not_take(state) else (_TAKE,)
        return (_DRAW, *take) if _why_not_take_pile(state, seat) else (_DRAW, *take, _TAKE_PILE)
    hand = in_order(state.hands[seat])
    held = dict.fromkeys(hand)
    moves: list[Meld | LayOff] = []
    if not _is_barred_lap(state):
        moves += map(_meld_move, melds_in(hand))
        if JOKER in held:
            moves += map(_meld_move, melds_with_jokers(hand))
    if state.table.has_melded[seat]:
        for number, meld in enumerate(state.table.melds, 1):
            for card in openings(meld):
                if card in held:
                    moves.append(LayOff((card,), number))
            if JOKER in held:
                moves += [LayOff((joker,), number) for joker in joker_openings(meld)]
    if state.game.rules.discard_to_go_out:
        moves = [move for move in moves if len(move.cards) < len(hand)]
    return (*moves, *map(DISCARDS.__getitem__, held))


def _out_of_turn(state: State, seat: int) -> Refusal | None:
    if state.game.ended:
        return Refusal.GAME_OVER
    if seat != state.turn or state.phase == "closed":
        return Refusal.NOT_YOUR_TURN
    return None


def _must_draw(state: State) -> bool:
    return state.turns == 0 and not state.game.rules.first_turn_upcard


def _is_barred_lap(state: State) -> bool:
    return state.game.rules.no_melds_in_first_lap and state.turns < state.seats


def _why_not_take(state: State) -> Refusal | None:
    if _must_draw(state):
        return Refusal.FIRST_DRAW_FROM_STOCK
    return Refusal.WHOLE_PILE_ONLY if state.game.rules.whole_pile_only else None


def _why_not_take_pile(state: State, seat: int) -> Refusal | None:
    if _must_draw(state):
        return Refusal.FIRST_DRAW_FROM_STOCK
    if _is_barred_lap(state):
        return Refusal.NOT_IN_FIRST_LAP
    if not state.table.has_melded[seat] and not state.game.rules.pile_before_meld:
        return Refusal.MUST_MELD_FIRST
    return None


def _draw(state: State, seat: int) -> Decision:
    if state.stock:
        return (Drew(seat, state.stock[0]),)
    if len(state.pile) <= 1 or state.table.refills >= MAX_REFILLS:
        return end_round(state, RoundEnd.STOCK_EXHAUSTED)
    stock = shuffled(state.pile[:-1], state.game.seed, f"refill/{state.round}/{state.table.refills + 1}")
    return StockRefilled(stock, len(stock)), Drew(seat, stock[0])


def _take(state: State, seat: int) -> Decision:
    return _why_not_take(state) or (Took(seat, state.pile[-1]),)


def _take_pile(state: State, seat: int) -> Decision:
    if refusal := _why_not_take_pile(state, seat):
        return refusal
    return (TookPile(seat, state.pile, len(state.pile), must_meld=len(state.pile) > 1),)


def _meld(state: State, seat: int, cards: tuple[Card, ...]) -> Decision:
    if _is_barred_lap(state):
        return Refusal.NOT_IN_FIRST_LAP
    if not _holds(state.hands[seat], cards):
        return Refusal.CARD_NOT_IN_HAND
    ways = [meld for named in namings(cards) if (meld := arrange(named))]
    if len(ways) != 1:
        return Refusal.JOKER_UNCLEAR if ways else Refusal.NOT_A_MELD
    (meld,) = ways
    points = points_of_meld(meld, state.rules)
    melded = Melded(seat, len(state.table.melds) + 1, meld, points)
    if len(cards) == len(state.hands[seat]):
        if state.rules.discard_to_go_out:
            return Refusal.MUST_KEEP_A_CARD
        return _go_out(state, melded, *(_penalty(state) if owes_after(state, meld) else ()))
    return (melded,)


def _lay_off(state: State, seat: int, cards: tuple[Card, ...], number: int) -> Decision:
    if not state.table.has_melded[seat]:
        return Refusal.MUST_MELD_FIRST
    if not 1 <= number <= len(state.table.melds):
        return Refusal.NO_SUCH_MELD
    if not _holds(state.hands[seat], cards):
        return Refusal.CARD_NOT_IN_HAND
    meld = state.table.melds[number - 1]
    ways = [ends for named in namings(cards, meld) if (ends := fit(meld, named))]
    if len(ways) != 1:
        return Refusal.JOKER_UNCLEAR if ways else Refusal.DOES_NOT_FIT
    ((below, above),) = ways
    points = points_of_lay_off(below, above, state.rules)
    laid_off = LaidOff(seat, number, below + above, points, len(below))
    if len(cards) == len(state.hands[seat]):
        if state.rules.discard_to_go_out:
            return Refusal.MUST_KEEP_A_CARD
        return _go_out(state, laid_off, *_penalty(state))
    return (laid_off,)


def _discard(state: State, seat: int, card: Card) -> Decision:
    if card not in state.hands[seat]:
        return Refusal.CARD_NOT_IN_HAND
    events = (Discarded(seat, card), *_penalty(state))
    if len(state.hands[seat]) == 1:
        return _go_out(state, *events)
    if state.turns + 1 >= MAX_TURNS:
        return events + end_round(evolve_all(state, events), RoundEnd.TURN_LIMIT)
    return (*events, TurnBegan((seat + 1) % len(state.hands)))


def _penalty(state: State) -> tuple[Event, ...]:
    """The penalty for ending the turn now, if the seat took the pile and still owes a meld for it."""
    if state.phase in OWING and state.rules.pile_penalty:
        return (Penalised(state.turn, state.rules.pile_penalty),)
    return ()


def _go_out(state: State, *events: Event) -> tuple[Event, ...]:
    return events + end_round(evolve_all(state, events), RoundEnd.WENT_OUT)


def _holds(hand: tuple[Card, ...], cards: tuple[Card, ...]) -> bool:
    try:
        without(hand, cards)
    except ValueError:
        return False
    return True
