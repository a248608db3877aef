"""Why a command is refused. The words are fixed, so that they reveal nothing about the cards."""

from typing import NamedTuple

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_engine import Refusal

_WORDS = {
    Refusal.GAME_OVER: "The game is over",
    Refusal.NOT_YOUR_TURN: "It is not your turn",
    Refusal.ALREADY_DRAWN: "You have already picked up in this turn",
    Refusal.MUST_DRAW_FIRST: "Pick up first: draw from the stock or take from the pile",
    Refusal.FIRST_DRAW_FROM_STOCK: "A round's first turn must draw from the stock",
    Refusal.WHOLE_PILE_ONLY: "At this table you draw from the stock or take the whole pile",
    Refusal.NOT_IN_FIRST_LAP: "At this table your first turn of a round has no meld and no whole pile",
    Refusal.MUST_MELD_FIRST: "That needs a meld of your own in this round",
    Refusal.NO_SUCH_MELD: "No meld has that number",
    Refusal.CARD_NOT_IN_HAND: "You do not hold those cards",
    Refusal.NOT_A_MELD: "Those cards are neither a set nor a run",
    Refusal.DOES_NOT_FIT: "Those cards do not fit that meld",
    Refusal.JOKER_UNCLEAR: "The joker could be more than one card: name it, as in JK=6H",
    Refusal.MUST_KEEP_A_CARD: "At this table you must keep a card to discard",
    Refusal.PICKUP_NOT_ALONE: "A pickup must be the only move of its request",
    Refusal.MOVE_AFTER_TURN_END: "No move may follow the one that ends the turn",
}


class Refused(NamedTuple):
    reason: ErrorReason.ValueType
    message: str
    move: int | None = None
    """Which of the command's moves the rules of the cards refuse, counting from 0."""


def refused_move(refusal: Refusal, index: int = 0, *, of: int = 1) -> Refused:
    where = f" (move {index + 1} of the request)" if of > 1 else ""
    return Refused(ErrorReason.Value(refusal.name), _WORDS[refusal] + where, index)
