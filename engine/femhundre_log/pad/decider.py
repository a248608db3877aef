"""Who may do what on a pad, and the entries that follow. A request that would change nothing gives none."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, assert_never

from femhundre.v1 import pad_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, FIELD_REQUIRED, ErrorReason
from femhundre.v1.pad_records_pb2 import PadConfirmed, PadEntry, PadRoundWritten, PadStarted
from femhundre.v1.setup_pb2 import ORIGIN_REAL_CARDS, GameSetup
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_log.pad.counting import count_round
from femhundre_log.pad.refusals import PadRefused, bad_field, check_range
from femhundre_log.pad.state import PadState

MAX_ENTRIES = 500

Command: TypeAlias = (
    pb.EnterPadRoundRequest
    | pb.CorrectPadRoundRequest
    | pb.EndPadRequest
    | pb.ConfirmPadRequest
    | pb.RemovePadNameRequest
)


class Actor(NamedTuple):
    player_id: str = ""
    is_admin: bool = False


SERVER = Actor(is_admin=True)


def start(setup: GameSetup, first_dealer: int, keeper: str, tournament_id: str = "") -> PadEntry:
    """A pad's first entry. The caller has checked the setup's names, players and rules."""
    check_range("seats", len(setup.seats), MIN_SEATS, MAX_SEATS, "the number of seats")
    check_range("first_dealer", first_dealer, 0, len(setup.seats) - 1)
    started = PadStarted(setup=setup, first_dealer=first_dealer, tournament_id=tournament_id)
    started.setup.origin, started.setup.rated = ORIGIN_REAL_CARDS, False
    members = [who for who in started.setup.seats if who.player_id]
    if len({who.player_id for who in members}) < len(members):
        raise bad_field("seats", FIELD_NOT_ALLOWED, "a member can have only one seat")
    for who in members:
        who.name = ""
    return PadEntry(player_id=keeper, started=started)


def decide(pad: PadState, by: Actor, command: Command) -> Sequence[PadEntry]:
    """Raises PadRefused."""
    if not may_write(pad, by):
        raise PadRefused(ErrorReason.NOT_SEATED, "Only the pad's maker, its members and admins may change it")
    match command:
        case pb.EnterPadRoundRequest():
            entry = _enter(pad, command)
        case pb.CorrectPadRoundRequest():
            entry = _correct(pad, command)
        case pb.EndPadRequest():
            entry = _end(pad, by, command)
        case pb.ConfirmPadRequest():
            entry = _confirm(pad, by, command)
        case pb.RemovePadNameRequest():
            entry = _remove_name(pad, by, command.seat)
        case _:
            assert_never(command)
    if entry is None:
        return ()
    changes_scores = entry.WhichOneof("kind") not in ("confirmed", "name_removed")
    if changes_scores and pad.version >= MAX_ENTRIES and not by.is_admin:
        raise PadRefused(ErrorReason.PAD_FULL, f"This pad has had {MAX_ENTRIES} changes: ask an admin")
    entry.player_id = by.player_id
    return (entry,)


def may_write(pad: PadState, by: Actor) -> bool:
    return by.player_id in pad.members or _is_in_charge(pad, by)


def may_end(pad: PadState, by: Actor) -> bool:
    return _is_in_charge(pad, by) if pad.tournament_id else may_write(pad, by)


def may_remove_name(pad: PadState, by: Actor, seat: int) -> bool:
    who = pad.setup.seats[seat]
    if who.player_id:
        return by.is_admin or by.player_id == who.player_id
    return bool(who.name) and may_write(pad, by)


def may_confirm(pad: PadState, by: Actor) -> bool:
    return may_write(pad, by) and not _why_not_confirm(pad, by) and not _has_confirmed(pad, by)


def _is_in_charge(pad: PadState, by: Actor) -> bool:
    return by.is_admin or (bool(by.player_id) and by.player_id == pad.keeper)


def _counted(pad: PadState, number: int, written: pb.PadRound) -> PadRoundWritten:
    seats = len(pad.setup.seats)
    check_range("written.scores", len(written.scores), seats, seats, "the number of scores")
    tidy, scores = count_round(written, pad.rules)
    for seat, score in enumerate(tidy.scores):
        went_out = tidy.HasField("went_out") and tidy.went_out == seat
        if score.HasField("cards") and not score.cards.hand and not went_out:
            message = "only whoever went out has no cards left: give the hand, or say who went out"
            raise bad_field(f"written.scores[{seat}].cards.hand", FIELD_REQUIRED, message)
    return PadRoundWritten(round=number, written=tidy, scores=scores)


def _enter(pad: PadState, request: pb.EnterPadRoundRequest) -> PadEntry | None:
    number, new = request.round, _counted(pad, request.round, request.written)
    if 1 <= number <= len(pad.rounds):
        if pad.rounds[number - 1].points == tuple(score.points for score in new.scores):
            return None
        raise PadRefused(
            ErrorReason.ROUND_ALREADY_ENTERED, f"Round {number} is already there with other points"
        )
    if pad.outcome.ended:
        raise PadRefused(ErrorReason.GAME_OVER, "The game is over")
    check_range("round", number, 1, len(pad.rounds) + 1)
    return PadEntry(round_written=new)


def _correct(pad: PadState, request: pb.CorrectPadRoundRequest) -> PadEntry | None:
    number = request.round
    if not 1 <= number <= len(pad.rounds):
        raise bad_field("round", FIELD_NOT_ALLOWED, f"the pad has no round {number}")
    if 0 < request.seen_version < pad.rounds[number - 1].version:
        raise PadRefused(ErrorReason.VERSION_CONFLICT, f"Round {number} has changed since: look again")
    if not request.strike:
        new = _counted(pad, number, request.written)
        return None if new.written == pad.rounds[number - 1].written else PadEntry(round_written=new)
    if number < len(pad.rounds):
        raise bad_field("strike", FIELD_NOT_ALLOWED, "only the last round can be struck out")
    return PadEntry(round_struck=number)


def _end(pad: PadState, by: Actor, request: pb.EndPadRequest) -> PadEntry | None:
    if not may_end(pad, by):
        raise PadRefused(ErrorReason.NOT_HOST, "Only the organiser may end or resume a tournament's game")
    if not request.resume:
        return None if pad.outcome.ended else PadEntry(ended=True)
    if pad.ended_by_hand:
        return PadEntry(ended=False)
    if pad.outcome.ended:
        raise PadRefused(ErrorReason.GAME_OVER, "The scores have ended the game: correct them to reopen it")
    return None


def _as_admin(pad: PadState, by: Actor) -> bool:
    """An admin who played has a player's say, or they could give themself wins."""
    return by.is_admin and by.player_id not in pad.members


def _has_confirmed(pad: PadState, by: Actor) -> bool:
    return pad.is_confirmed or (by.player_id in pad.confirmers and not _as_admin(pad, by))


def _why_not_confirm(pad: PadState, by: Actor) -> PadRefused | None:
    is_seated = by.player_id in pad.members
    if not (is_seated or by.is_admin or pad.tournament_id):
        return PadRefused(
            ErrorReason.NOT_SEATED, "Only a member at the table or an admin may confirm a result"
        )
    if not pad.outcome.winners:
        return PadRefused(ErrorReason.GAME_NOT_OVER, "The game has no result to confirm")
    if is_seated and pad.writers == {by.player_id}:
        return PadRefused(
            ErrorReason.OWN_SCORES, "You wrote these scores, so somebody else must confirm them"
        )
    return None


def _confirm(pad: PadState, by: Actor, request: pb.ConfirmPadRequest) -> PadEntry | None:
    if not request.seen_version:
        raise bad_field("seen_version", FIELD_REQUIRED, "seen_version is missing")
    if not pad.scores_version <= request.seen_version <= pad.version:
        raise PadRefused(ErrorReason.VERSION_CONFLICT, "The scores have changed since: look again")
    if refusal := _why_not_confirm(pad, by):
        raise refusal
    return None if _has_confirmed(pad, by) else PadEntry(confirmed=PadConfirmed(as_admin=_as_admin(pad, by)))


def _remove_name(pad: PadState, by: Actor, seat: int) -> PadEntry | None:
    check_range("seat", seat, 0, len(pad.setup.seats) - 1)
    if may_remove_name(pad, by, seat):
        return PadEntry(name_removed=seat)
    if pad.setup.seats[seat].player_id:
        raise PadRefused(ErrorReason.NOT_ADMIN, "Only that member or an admin may take them off the pad")
    return None
