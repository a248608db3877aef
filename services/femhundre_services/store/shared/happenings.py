"""What a commit adds to the activity stream. No I/O."""

from collections.abc import Sequence

from femhundre.v1 import activity_records_pb2 as pb
from femhundre.v1.log_pb2 import Commit
from femhundre_log.table.game import Game
from femhundre_log.table.schedule import millis
from femhundre_log.wire.codec import encode_game_end

_OF_EVENTS: dict[str | None, pb.Happening.ValueType] = {
    "game_started": pb.HAPPENING_GAME_STARTED,
    "turn_began": pb.HAPPENING_TURN_BEGAN,
    "round_ended": pb.HAPPENING_ROUND_ENDED,
    "game_ended": pb.HAPPENING_GAME_ENDED,
}
_RECORDED = {*_OF_EVENTS, "resigned", "seat_handed_to_bot", "player_returned", "deadline_moved"}


def happenings(commit: Commit, after: Game) -> Sequence[bytes]:
    """The serialised records for a commit. Most have none."""
    events = [event.WhichOneof("kind") for event in commit.events[:]]
    if _RECORDED.isdisjoint(events):
        return ()
    kinds = [_OF_EVENTS[event] for event in events if event in _OF_EVENTS]
    return [record_of(after, kind).SerializeToString() for kind in kinds or [pb.HAPPENING_SEATS_CHANGED]]


def record_of(game: Game, kind: pb.Happening.ValueType = pb.HAPPENING_SEATS_CHANGED) -> pb.ActivityRecord:
    state, attendance, record = game.state, game.attendance, pb.ActivityRecord()
    record.kind, record.game_id, record.version = kind, game.setup.game_id, game.version
    record.time, record.turn_time = millis(game.time), millis(game.turn_time)
    record.round, record.seat = state.round, state.turn
    if game.deadline is not None:
        record.deadline = millis(game.deadline)
    if attendance.departures:
        record.stand_ins.extend(sorted(attendance.stand_ins))
        record.resigned.extend(sorted(state.resigned))
        record.paused = attendance.paused
    if kind in (pb.HAPPENING_ROUND_ENDED, pb.HAPPENING_GAME_ENDED):
        record.round = len(state.history)
        record.totals.extend(state.totals)
    if ended := state.ended:
        record.end = encode_game_end(ended).reason
        record.places.extend(ended.places)
        record.winners.extend(ended.winners)
    return record
