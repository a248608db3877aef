"""The rules of Fem hundre, with no I/O, no clock and no global randomness.

`start` gives a game's first events, `evolve` folds an event into a state, and `decide` turns a move into
more events or a refusal. `view` and `redact` give what one seat may see.
"""

from .bots import BOTS, Bot, steady_discard
from .cards import JOKER, Card
from .events import (
    Discarded,
    Drew,
    Event,
    GameEnd,
    GameEnded,
    GameStarted,
    LaidOff,
    Melded,
    Penalised,
    Resigned,
    RoundDealt,
    RoundEnd,
    RoundEnded,
    SeatScore,
    StockRefilled,
    Took,
    TookPile,
    TurnBegan,
)
from .game import start
from .melds import LaidCard
from .moves import Discard, Draw, LayOff, Meld, Move, Refusal, Take, TakePile
from .notation import NotationError, parse_card, parse_cards, parse_move
from .rules import PRESETS, Rules
from .secrecy import View, redact, view
from .state import State, evolve
from .turn import decide, legal_moves

__all__ = [
    "BOTS",
    "JOKER",
    "PRESETS",
    "Bot",
    "Card",
    "Discard",
    "Discarded",
    "Draw",
    "Drew",
    "Event",
    "GameEnd",
    "GameEnded",
    "GameStarted",
    "LaidCard",
    "LaidOff",
    "LayOff",
    "Meld",
    "Melded",
    "Move",
    "NotationError",
    "Penalised",
    "Refusal",
    "Resigned",
    "RoundDealt",
    "RoundEnd",
    "RoundEnded",
    "Rules",
    "SeatScore",
    "State",
    "StockRefilled",
    "Take",
    "TakePile",
    "Took",
    "TookPile",
    "TurnBegan",
    "View",
    "decide",
    "evolve",
    "legal_moves",
    "parse_card",
    "parse_cards",
    "parse_move",
    "redact",
    "start",
    "steady_discard",
    "view",
]
