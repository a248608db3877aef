"""What can be asked of a table. `decide` turns a command into a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from femhundre.v1.setup_pb2 import GameSetup
from femhundre_engine import GameEnd, Move
from femhundre_engine.rules import RULES_VERSION


@dataclass(frozen=True, slots=True)
class Start:
    setup: GameSetup
    seed: bytes
    rules_version: int = RULES_VERSION


@dataclass(frozen=True, slots=True)
class MakeMoves:
    seat: int
    moves: Sequence[Move]


@dataclass(frozen=True, slots=True)
class Resign:
    seat: int


@dataclass(frozen=True, slots=True)
class ClaimWin:
    seat: int


@dataclass(frozen=True, slots=True)
class Return:
    seat: int


@dataclass(frozen=True, slots=True)
class UseHint:
    seat: int


@dataclass(frozen=True, slots=True)
class HandOver:
    """The player in `seat` asks for a bot to stand in at the seat `target`, which may be their own."""

    seat: int
    target: int
    target_is_away: bool = False
    """Whether the server has not heard from the target's player for a while."""
    as_host: bool = False
    """Whether `seat` has the host's right to any seat, which versions 1 and 2 of the rules give."""


@dataclass(frozen=True, slots=True)
class BotMove:
    move: Move


@dataclass(frozen=True, slots=True)
class TimeOut:
    """The clock finishes the turn of a player whose deadline has passed."""


@dataclass(frozen=True, slots=True)
class ExtendTurn:
    """The player gets a whole new turn's time, because the server was down for part of this one."""

    by: int | None = None
    """A slow game may give less than a whole turn: this many milliseconds from now."""


@dataclass(frozen=True, slots=True)
class SeatStandIn:
    """In a game with a clock, a bot stands in at once for a player whom the server no longer lets in."""

    seat: int


@dataclass(frozen=True, slots=True)
class EndGrace:
    """The absent player has had all their time to return, and counts as having left."""

    seat: int


@dataclass(frozen=True, slots=True)
class ExtendGrace:
    """The absent player has until a later time to return, because the server was down meanwhile."""

    seat: int
    until: int


@dataclass(frozen=True, slots=True)
class Abandon:
    reason: GameEnd


PlayerCommand: TypeAlias = MakeMoves | Resign | ClaimWin | Return | UseHint | HandOver
ServerCommand: TypeAlias = Start | ExtendTurn | SeatStandIn | EndGrace | ExtendGrace | Abandon
Command: TypeAlias = PlayerCommand | BotMove | TimeOut | ServerCommand
