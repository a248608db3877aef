"""The rules' refusals in words. The words are fixed, so that they can tell nothing of the cards."""

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_engine import Refusal
from femhundre_services.runtime.errors import ApiError

_WORDS = {
    Refusal.GAME_OVER: "The game is over",
    Refusal.NOT_YOUR_TURN: "It is not your turn",
    Refusal.ALREADY_DRAWN: "You have already picked up in this turn",
    Refusal.MUST_DRAW_FIRST: "Pick up first: draw from the stock or take from the pile",
    Refusal.FIRST_DRAW_FROM_STOCK: "A round's first turn must draw from the stock",
    Refusal.MUST_MELD_FIRST: "That needs a meld of your own in this round",
    Refusal.NO_SUCH_MELD: "No meld has that number",
    Refusal.CARD_NOT_IN_HAND: "You do not hold those cards",
    Refusal.NOT_A_MELD: "Those cards are neither a set nor a run",
    Refusal.DOES_NOT_FIT: "Those cards do not fit that meld",
    Refusal.PICKUP_NOT_ALONE: "A pickup must be the only move of its request",
    Refusal.MOVE_AFTER_TURN_END: "No move may follow the one that ends the turn",
}


def refusal_error(refusal: Refusal, index: int | None = None) -> ApiError:
    """`index` names the move in a request of several."""
    where = "" if index is None else f" (move {index + 1} of the request)"
    return ApiError(ErrorReason.Value(refusal.name), _WORDS[refusal] + where)
