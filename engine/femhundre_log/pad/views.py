"""What a pad shows: the pad itself, its scoreboard and its result."""

from collections.abc import Mapping
from copy import copy

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1 import event_pb2
from femhundre.v1.event_pb2 import ROUND_END_UNSPECIFIED, ROUND_END_WENT_OUT, RoundEnded
from femhundre.v1.pad_pb2 import Pad, PadCorrection, PadRights
from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre.v1.scoring_pb2 import Scoreboard
from femhundre.v1.setup_pb2 import GameSetup, Occupant
from femhundre_log.files.erased import ERASED_NAME
from femhundre_log.pad.decider import Actor, may_confirm, may_end, may_remove_name, may_write
from femhundre_log.pad.state import PadState


def people_in(pad: PadState) -> list[str]:
    """The ids of those whose names its views need."""
    everyone = {*pad.members, *pad.confirmers, *(each.writer for each in pad.corrections)}
    return sorted(everyone - pad.withdrawn - {""})


def view(pad: PadState, viewer: Actor, names: Mapping[str, str]) -> Pad:
    def person(player_id: str) -> Occupant:
        is_shown = player_id and player_id not in pad.withdrawn
        return _named(Occupant(player_id=player_id), names) if is_shown else Occupant()

    board, seats = scoreboard(pad, names), len(pad.setup.seats)
    return Pad(
        **{field.name: value for field, value in board.ListFields()},
        dealer=(pad.first_dealer + len(board.rounds)) % seats,
        written=[each.written for each in pad.rounds],
        corrections=[
            PadCorrection(
                version=version, time=_time(time), by=person(writer), round=number, before=before, after=after
            )
            for version, time, writer, number, before, after in pad.corrections
        ],
        ended_by_hand=pad.ended_by_hand is not None,
        confirmed=pad.is_confirmed,
        confirmed_by=map(person, dict.fromkeys(pad.confirmers)),
        may=PadRights(
            write=may_write(pad, viewer),
            confirm=may_confirm(pad, viewer),
            remove_names=[seat for seat in range(seats) if may_remove_name(pad, viewer, seat)],
            end=may_end(pad, viewer),
        ),
        start_time=_time(pad.start_time),
        update_time=_time(pad.time),
        in_tournament=bool(pad.tournament_id),
    )


def scoreboard(pad: PadState, names: Mapping[str, str]) -> Scoreboard:
    outcome = pad.outcome
    board = Scoreboard(
        setup=_named_setup(pad, names),
        version=pad.version,
        totals=outcome.totals,
        places=outcome.places,
        ended=_reason(pad),
        winners=outcome.winners,
    )
    totals = [0] * len(outcome.totals)
    for number, each in enumerate(outcome.rounds, 1):
        reason = ROUND_END_WENT_OUT if each.written.HasField("went_out") else ROUND_END_UNSPECIFIED
        ended = RoundEnded(round=number, reason=reason, seat=each.written.went_out, scores=each.scores)
        for seat, score in enumerate(ended.scores):
            score.total = totals[seat] = totals[seat] + score.points
        board.rounds.append(ended)
    return board


def result_of(pad: PadState, names: Mapping[str, str]) -> GameResult | None:
    """None unless the game has a winner."""
    outcome = pad.outcome
    if not outcome.winners:
        return None
    rounds = [each.written for each in outcome.rounds]
    return GameResult(
        setup=_named_setup(pad, names),
        start_time=_time(pad.start_time),
        end_time=_time(outcome.end_time),
        reason=_reason(pad),
        rounds=len(rounds),
        seats=[
            SeatResult(
                place=place,
                total=outcome.totals[seat],
                won=place == 1,
                rounds_gone_out=sum(each.HasField("went_out") and each.went_out == seat for each in rounds),
                pile_penalties=sum(each.scores[seat].cards.pile_penalties for each in rounds),
            )
            for seat, place in enumerate(outcome.places)
        ],
        confirmed=pad.is_confirmed or None,
    )


def _named_setup(pad: PadState, names: Mapping[str, str]) -> GameSetup:
    setup = copy(pad.setup)
    for who in setup.seats:
        _named(who, names)
    return setup


def _named(who: Occupant, names: Mapping[str, str]) -> Occupant:
    if who.player_id:
        who.name = names.get(who.player_id, "")
        if who.name == ERASED_NAME:
            who.erased = True
    return who


def _reason(pad: PadState) -> event_pb2.GameEnd.ValueType:
    ended = pad.outcome.ended
    return event_pb2.GameEnd.Value(f"GAME_END_{ended.name}") if ended else event_pb2.GAME_END_UNSPECIFIED


def _time(milliseconds: int) -> Timestamp:
    time = Timestamp()
    time.FromMilliseconds(milliseconds)
    return time
