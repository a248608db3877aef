"""Decides from how a game or table stands now what a device is to be told, so no notice is stale. No I/O."""

from copy import copy
from typing import Literal, NamedTuple

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.push_records_pb2 import NoticeRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log.files.names import seat_names
from femhundre_log.pad.state import PadState
from femhundre_log.table.game import Game
from femhundre_log.table.schedule import millis
from femhundre_log.table.slow import DAY_SECONDS, is_slow
from femhundre_services.lobby.tables.seating import invited_ids

Kind = Literal["turn", "start", "start and turn", "reminder", "challenge", "rematch", "real cards"]

_MINUTE, _DAY = 60_000, DAY_SECONDS * 1000
_START_IS_NEWS = 10 * _MINUTE
"""Or for one turn's time, if that is longer."""
_OFFER_IS_NEWS = 60 * _MINUTE
"""Likewise."""


class Notice(NamedTuple):
    """All that a notice can say. Times are in milliseconds."""

    kind: Kind
    names: list[str]
    """The other players, or whoever made the offer."""
    time: int
    """Of what it tells, so that a device knows a second copy."""
    lasts: int
    """For how long it is worth delivering. In a reminder, that is what is left of the turn."""


class Plan(NamedTuple):
    after: NoticeRecord
    """The record once the notice has been sent."""
    notice: Notice | None = None
    wait: int | None = None
    """The milliseconds until there may be more to tell, even if nothing happens."""


def for_game(record: NoticeRecord, game: Game, now: int, settle: int) -> Plan:
    """`settle` is the time that a screen needs to open a new game, and to say that it is looking."""
    setup, now = game.setup, now + game.clock_ahead
    seat = [occupant.player_id for occupant in setup.seats].index(record.player_id)
    if game.state.ended or game.control(seat) != CONTROL_PLAYER:
        return Plan(record)
    started, turn_began, turn_time = (
        millis(game.opening.time),
        millis(game.turn_time),
        setup.turn_seconds * 1000,
    )
    start_lasts = started + max(_START_IS_NEWS, turn_time) - now
    is_new_game = started > record.since and not record.start_known and start_lasts > 0
    if is_new_game and started <= now < started + settle:
        return Plan(record, wait=started + settle - now)

    others = [name for at, name in enumerate(seat_names(setup.seats)) if at != seat]
    after = copy(record)
    after.start_known = True
    if game.state.turn != seat:
        return Plan(after, Notice("start", others, started, start_lasts) if is_new_game else None)

    left = millis(game.deadline) - now if game.deadline else _DAY
    if left <= 0:  # The clock is about to move for the player or, after an outage, to start anew.
        return Plan(record, wait=_MINUTE)
    after.since = max(record.since, turn_began)
    wait = None
    if is_slow(setup) and game.deadline and record.reminded != turn_began:
        if (wait := left - min(turn_time // 4, _DAY)) <= 0:
            after.reminded = turn_began
            return Plan(after, Notice("reminder", others, turn_began, left), wait=left)
    elif record.reminded == turn_began:
        wait = left  # The record must outlast the turn, or a moved deadline could bring a second reminder.
    kind: Kind = "start and turn" if is_new_game else "turn"
    return Plan(after, Notice(kind, others, turn_began, left) if turn_began > record.since else None, wait)


def for_pad(record: NoticeRecord, pad: PadState, now: int, settle: int) -> Plan:
    started = pad.start_time
    lasts = started + _START_IS_NEWS - now
    if record.start_known or pad.rounds or pad.outcome.ended or lasts <= 0:
        return Plan(record)
    if started <= now < started + settle:
        return Plan(record, wait=started + settle - now)
    after = copy(record)
    after.start_known = True
    return Plan(after, Notice("real cards", [], started, lasts))


def for_table(record: NoticeRecord, stored: TableRecord, now: int, settle: int) -> Plan:
    table = stored.table
    made, players = millis(table.create_time), [seat.occupant.player_id for seat in table.seats]
    lasts = made + max(_OFFER_IS_NEWS, table.turn_seconds * 1000) - now
    is_invited = record.player_id in invited_ids(table)
    if not (table.state == TABLE_STATE_OPEN and is_invited and made > record.since and lasts > 0):
        return Plan(record)
    if made <= now < made + settle:
        return Plan(record, wait=made + settle - now)
    names = seat_names(seat.occupant for seat in table.seats)
    hosts = [name for name, player in zip(names, players, strict=True) if player == table.host_player_id]
    after = copy(record)
    after.since = made
    return Plan(after, Notice("rematch" if stored.rematch else "challenge", hosts, made, lasts))
