"""What leaving does to a game. The decider acts on these answers, and views announce them beforehand."""

from typing import NamedTuple

from femhundre.v1 import view_pb2 as pb
from femhundre.v1.view_pb2 import LeavingOutcome
from femhundre_log.table.game import Game
from femhundre_log.table.versions import VERSIONS


class Choices(NamedTuple):
    """What a player's ways out would do now. An outcome is unspecified where that way is closed."""

    if_resigned: LeavingOutcome.ValueType = pb.LEAVING_OUTCOME_UNSPECIFIED
    if_handed_over: LeavingOutcome.ValueType = pb.LEAVING_OUTCOME_UNSPECIFIED
    may_claim_win: bool = False
    claim_time: int | None = None
    """When the win can be claimed if nobody returns, where only a grace stands in the way."""


def choices(game: Game, seat: int) -> Choices:
    if game.state.ended or seat not in _remaining(game):
        return Choices()
    may_hand_over = allows_hand_overs(game) and seat in _present(game)
    handed_over = after_stand_in(game, seat) if may_hand_over else pb.LEAVING_OUTCOME_UNSPECIFIED
    graces = game.attendance.graces
    claim_time = max(grace.end for grace in graces) if graces and _is_last(game, seat) else None
    return Choices(after_resignation(game, seat), handed_over, may_claim_win(game, seat), claim_time)


def allows_hand_overs(game: Game) -> bool:
    has_some_left = game.attendance.handovers < VERSIONS[game.opening.rules_version].max_handovers
    return has_some_left and not game.setup.turn_seconds and not game.state.ended


def grace_in(game: Game) -> int:
    """How long a player who gets a stand-in has before they count as having left, in milliseconds."""
    matters = not game.setup.turn_seconds and len(game.opening.people) > 1
    return VERSIONS[game.opening.rules_version].grace if matters else 0


def after_resignation(game: Game, seat: int) -> LeavingOutcome.ValueType:
    others = _remaining(game) - {seat}
    if leaving_calls_off(game):
        return pb.LEAVING_OUTCOME_GAME_CALLED_OFF
    if not others:
        return pb.LEAVING_OUTCOME_GAME_ABANDONED
    if len(others) == 1 and resigning_forfeits(game):
        return pb.LEAVING_OUTCOME_OPPONENT_WINS
    return _after_bot_takes(game, seat, with_grace=False)


def after_stand_in(game: Game, seat: int) -> LeavingOutcome.ValueType:
    return _after_bot_takes(game, seat, with_grace=grace_in(game) > 0)


def _after_bot_takes(game: Game, seat: int, *, with_grace: bool) -> LeavingOutcome.ValueType:
    others = _present(game) - {seat}
    if not others:
        return pb.LEAVING_OUTCOME_GAME_PAUSES
    if len(others) == 1 and _can_be_claimed(game):
        if with_grace or any(grace.seat != seat for grace in game.attendance.graces):
            return pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER
        return pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM
    return pb.LEAVING_OUTCOME_BOT_PLAYS_ON


def may_claim_win(game: Game, seat: int) -> bool:
    return _is_last(game, seat) and not game.attendance.graces


def leaving_calls_off(game: Game) -> bool:
    """Whether a resignation or a missed turn would come too early for the game to rate anyone."""
    return bool(game.attendance.yet_to_play) and resigning_forfeits(game)


def resigning_forfeits(game: Game) -> bool:
    """Whether those who resign lose to the rest even if the game is never played out."""
    return game.setup.rated and VERSIONS[game.opening.rules_version].ends_early


def _is_last(game: Game, seat: int) -> bool:
    """Whether only this player is at the table, in a game whose win can be claimed."""
    return _present(game) == {seat} and _can_be_claimed(game)


def _can_be_claimed(game: Game) -> bool:
    began_without_bots = len(game.opening.people) == game.state.seats
    # Otherwise a host could win by handing everyone else's seat to a bot.
    all_left_freely = not game.attendance.overruled
    return began_without_bots and all_left_freely and VERSIONS[game.opening.rules_version].ends_early


def _remaining(game: Game) -> frozenset[int]:
    """The players who have not resigned, whether they are present or not."""
    return game.opening.people - game.state.resigned


def _present(game: Game) -> frozenset[int]:
    return game.opening.people.difference(game.attendance.departures)
