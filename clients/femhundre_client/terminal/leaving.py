"""Words for what resigning or stepping away would do in this game, as the server has worked it out."""

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1 import view_pb2 as pb
from femhundre.v1.view_pb2 import View

_OUTCOMES = {
    pb.LEAVING_OUTCOME_BOT_PLAYS_ON: "a bot would play on in your seat",
    pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM: "a bot would play on, and the last player could claim the win",
    pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER: (
        "a bot would play on, and the last player could claim the win once the rest had been gone for a day"
    ),
    pb.LEAVING_OUTCOME_GAME_PAUSES: "the game would pause, with no player left at the table",
    pb.LEAVING_OUTCOME_GAME_ABANDONED: "the game would be abandoned, with no winner",
    pb.LEAVING_OUTCOME_GAME_CALLED_OFF: "the game would be called off, and rate nobody",
    pb.LEAVING_OUTCOME_OPPONENT_WINS: "your opponent would win at once, and your rating would fall",
}
_NOBODY_RANKS = (pb.LEAVING_OUTCOME_GAME_ABANDONED, pb.LEAVING_OUTCOME_GAME_CALLED_OFF)


def if_resigned(view: View) -> str:
    words = [_OUTCOMES.get(view.if_resigned), view.if_resigned not in _NOBODY_RANKS and "you would rank last"]
    return "; ".join(part for part in words if part)


def if_away(view: View) -> str:
    """Empty if the player cannot step away now."""
    return _OUTCOMES.get(view.if_handed_over, "")


def graces(view: View, now: float) -> str:
    """What follows when absent players' time to return runs out. Empty if none is running."""
    times = [seat.leave_time for seat in view.seats if seat.HasField("leave_time")]
    if not times or view.HasField("ended"):
        return ""
    if view.HasField("seat") and (own := view.seats[view.seat]).HasField("leave_time"):
        return f"Unless you come back, you count as having left in {_time_to(own.leave_time, now)}."
    wait = _time_to(max(times, key=Timestamp.ToMilliseconds), now)
    if view.HasField("claim_time"):
        first = f"If nobody comes back, you can claim the win in {wait}."
    else:
        first = f"Whoever is away counts as having left in {wait}."
    if all(seat.stepped_away for seat in view.seats if seat.HasField("leave_time")):
        return first
    return f"{first} A game that is played out before then, with the bot, counts in no season."


def _time_to(moment: Timestamp, now: float) -> str:
    hours, minutes = divmod(max(1, round((moment.seconds - now) / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
