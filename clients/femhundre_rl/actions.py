"""The fixed list of actions, which jokers only add to, and the move that each stands for."""

from operator import index
from typing import SupportsIndex

from femhundre_engine import Discard, Draw, LayOff, Meld, Move, Rules, Take, TakePile, View
from femhundre_engine.cards import JOKER, JOKER_AS, JOKER_OF_RANK, PACK, in_order
from femhundre_engine.jokers import melds_with_jokers
from femhundre_engine.melds import fit, is_set, melds_in

_FIXED: tuple[Move, ...] = (
    Draw(),
    Take(),
    TakePile(),
    *map(Discard, PACK),
    *map(Meld, melds_in(in_order(PACK * 2))),
)
_FIXED_WITH_JOKERS: tuple[Move, ...] = (
    Discard(JOKER),
    *map(Meld, melds_with_jokers(in_order((*PACK, JOKER) * 2))),
)

ACTIONS: tuple[str, ...] = (
    *map(str, _FIXED),
    *(f"layoff {card} {place}" for place in ("on set", "below run", "above run") for card in PACK),
)
"""Each action's name, by its number."""
ACTIONS_WITH_JOKERS: tuple[str, ...] = (
    *ACTIONS,
    *map(str, _FIXED_WITH_JOKERS),
    *(f"layoff {joker} on set" for joker in JOKER_OF_RANK.values()),
    *(f"layoff {joker} {place}" for place in ("below run", "above run") for joker in JOKER_AS.values()),
)
"""The same at a table with jokers."""

_BY_NAME = {name: number for number, name in enumerate(ACTIONS_WITH_JOKERS)}
_NUMBERS = {move: _BY_NAME[str(move)] for move in (*_FIXED, *_FIXED_WITH_JOKERS)}
# Cards are looked up much faster than moves.
_DISCARDS = {move.card: number for move, number in _NUMBERS.items() if isinstance(move, Discard)}
_MELDS = {move.cards: number for move, number in _NUMBERS.items() if isinstance(move, Meld)}


def actions_under(rules: Rules) -> tuple[str, ...]:
    return ACTIONS_WITH_JOKERS if rules.jokers else ACTIONS


def legal_actions(view: View) -> dict[int, Move]:
    """The viewer's legal moves by their actions' numbers."""
    actions: dict[int, Move] = {}
    for move in view.legal_moves:
        if type(move) is Discard:
            actions[_DISCARDS[move.card]] = move
        elif type(move) is Meld:
            actions[_MELDS[move.cards]] = move
        elif type(move) is LayOff:
            actions[_lay_off(view, move)] = move
        else:
            actions[_NUMBERS[move]] = move
    return actions


def chosen_move(action: SupportsIndex, moves: dict[int, Move], rules: Rules) -> Move:
    number, names = index(action), actions_under(rules)
    if not 0 <= number < len(names):
        raise ValueError(f"an action is a number from 0 to {len(names) - 1}, not {number}")
    if number not in moves:
        raise ValueError(f"action {number} ({names[number]}) is not legal now: choose by the action_mask")
    return moves[number]


def _lay_off(view: View, move: LayOff) -> int:
    """A meld's number means nothing to a learner, so the action names only the kind of place."""
    meld = view.melds[move.meld - 1]
    ends = fit(meld, move.cards)
    place = "on set" if is_set(meld) else "below run" if ends and ends[0] else "above run"
    return _BY_NAME[f"layoff {move.cards[0]} {place}"]
