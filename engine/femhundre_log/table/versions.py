"""What each version of the rules settles about the table. A game keeps the version that it began with."""

from collections.abc import Callable
from typing import NamedTuple

from google.protobuf.unknown_fields import UnknownFieldSet

from femhundre.v1.setup_pb2 import GameSetup
from femhundre_engine import Card, Discard, Rules
from femhundre_engine.clock import clock_discard
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.errors import LogError, UpgradeNeeded


class TableRules(NamedTuple):
    clock_discard: Callable[[tuple[Card, ...], Rules], Discard]
    timeouts_before_stand_in: int
    max_handovers: int
    """Bounds a log's length: besides moves, only hand-overs and returns can be repeated at will."""
    ends_early: bool
    """Whether a game can be called off, or won because the other players have left it."""
    grace: int
    """With no clock, for how many milliseconds a bot stands in before its player counts as having left."""
    host_takes_any_seat: bool
    """If not, the seat of a player who is there goes to a bot only once their turn is overdue."""
    seasons_need_a_round: bool
    """Whether a game with no scored round is kept out of seasons."""


_FIRST = TableRules(
    clock_discard,
    timeouts_before_stand_in=2,
    max_handovers=1000,
    ends_early=False,
    grace=0,
    host_takes_any_seat=True,
    seasons_need_a_round=False,
)
_SECOND = _FIRST._replace(ends_early=True)
_THIRD = _SECOND._replace(grace=24 * 3600 * 1000, host_takes_any_seat=False, seasons_need_a_round=True)
VERSIONS = {1: _FIRST, 2: _SECOND, 3: _THIRD}


def check_rules_known(version: int, setup: GameSetup) -> None:
    """Raises LogError rather than let a game be played or shown under other rules than its own."""
    if version not in VERSIONS:
        error = UpgradeNeeded if version > max(VERSIONS) else LogError
        raise error(f"this program does not know version {version} of the rules")
    if len(UnknownFieldSet(setup.rules)):
        raise UpgradeNeeded("the game has a house rule that this program does not know")
    if version < 3 and setup.HasField("last_round_time"):
        raise LogError("a time limit needs version 3 of the rules")
    chosen = {field.name: value for field, value in setup.rules.ListFields()}
    for name, default, _, since in HOUSE_RULES:
        if version < since and chosen.get(name, default) != default:
            raise LogError(f"the house rule {name} needs version {since} of the rules")
