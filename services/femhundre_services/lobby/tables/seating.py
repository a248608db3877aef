"""The rules of a table before its game. Each function changes what it is given, or refuses. No I/O."""

from copy import copy

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import (
    BOT_LEVEL_STEADY,
    ORIGIN_PRACTICE,
    ORIGIN_TABLE,
    BotLevel,
    GameSetup,
    Occupant,
)
from femhundre.v1.table_pb2 import Table, TableSeat
from femhundre_engine.rules import MAX_SEATS
from femhundre_log.table.slow import is_slow
from femhundre_services.lobby.occupants import bot
from femhundre_services.lobby.tables.ended import new_game_id
from femhundre_services.runtime.errors import ApiError, game_not_created, invalid, out_of_range

_REMOVALS_REMEMBERED = 200


def table_not_found() -> ApiError:
    return ApiError(ErrorReason.TABLE_NOT_FOUND, "No table has that id or code, or it has expired")


def cannot_be_challenged() -> ApiError:
    """The same whatever the cause, so that it does not give a block away."""
    return ApiError(ErrorReason.CHALLENGE_REFUSED, "That player cannot be challenged now")


def invited_ids(table: Table) -> list[str]:
    return [seat.occupant.player_id for seat in table.seats if seat.invited]


def seat_of(table: Table, player_id: str) -> int | None:
    """The seat in which a player sits, or that is kept for them."""
    seats = (number for number, seat in enumerate(table.seats) if seat.occupant.player_id == player_id)
    return next(seats, None) if player_id else None


def players_named(table: Table) -> list[str]:
    """Those who sit at the table, or have a seat kept for them."""
    return [seat.occupant.player_id for seat in table.seats if seat.occupant.player_id]


def free_seats(table: Table) -> list[int]:
    return [number for number, seat in enumerate(table.seats) if not seat.HasField("occupant")]


def is_full(table: Table) -> bool:
    return not free_seats(table) and not any(seat.invited for seat in table.seats)


def has_started(table: Table) -> bool:
    return table.state in (pb.TABLE_STATE_STARTING, pb.TABLE_STATE_STARTED)


def check_visible(record: TableRecord | None, player_id: str) -> TableRecord:
    """Give the record, unless the player may not know of it or its game could not be created."""
    if record is None:
        raise table_not_found()
    if record.table.private and seat_of(record.table, player_id) is None:
        _check_not_removed(record, player_id)
        raise table_not_found()
    if record.game_not_created:
        raise game_not_created()
    return record


def view(record: TableRecord, player_id: str) -> Table:
    """The table as this player may see it."""
    table = copy(record.table)
    table.removed_player_ids.extend(record.removed[-MAX_SEATS:])
    table.MergeFrom(Table(rematch=record.rematch or None, challenge=bool(record.challenger_id) or None))
    if seat_of(table, player_id) is None:
        table.code = ""
    if table.state != pb.TABLE_STATE_STARTED:
        table.game_id = ""
    return table


def acting_host(table: Table, away: frozenset[str]) -> str:
    """The host or, while the host is away, the next player round the table who is there."""
    if table.host_player_id not in away:
        return table.host_player_id
    first = seat_of(table, table.host_player_id) or 0
    in_turn = (
        seat.occupant.player_id for seat in (*table.seats[first:], *table.seats[:first]) if not seat.invited
    )
    return next((player for player in in_turn if player and player not in away), table.host_player_id)


def check_host(table: Table, player_id: str, away: frozenset[str]) -> None:
    if acting_host(table, away) != player_id:
        raise ApiError(ErrorReason.NOT_HOST, "Only the table's host may do this")


def check_open(table: Table) -> None:
    if table.state != pb.TABLE_STATE_OPEN:
        state = "started" if has_started(table) else "closed"
        raise ApiError(ErrorReason.TABLE_NOT_OPEN, f"The table has {state}")


def _check_not_removed(record: TableRecord, player_id: str) -> None:
    if player_id in record.removed:
        raise ApiError(ErrorReason.REMOVED_FROM_TABLE, "The host has removed you from this table")


def _first_free_seat(table: Table) -> int:
    if free := free_seats(table):
        return free[0]
    raise ApiError(ErrorReason.TABLE_FULL, "The table is full")


def _seat(table: Table, number: int) -> TableSeat:
    if number >= len(table.seats):
        raise out_of_range("seat", 0, len(table.seats) - 1)
    return table.seats[number]


def join(record: TableRecord, player: Occupant) -> None:
    """Seat a player. Whoever takes the last seat of a rematch, a challenge or a slow table starts it."""
    table = record.table
    own = seat_of(table, player.player_id)
    if own is not None and has_started(table):
        return
    _check_not_removed(record, player.player_id)
    check_open(table)
    if own is not None and not table.seats[own].invited:
        return
    table.seats[_first_free_seat(table) if own is None else own].CopyFrom(TableSeat(occupant=player))
    if (record.rematch or record.challenger_id or is_slow(table)) and is_full(table):
        start(table)


def leave(record: TableRecord, player_id: str) -> None:
    """A declined challenge closes, unless it has a seat for some third player."""
    table = record.table
    own = seat_of(table, player_id)
    if own is None or table.state == pb.TABLE_STATE_CLOSED:
        return
    check_open(table)
    if record.challenger_id and table.seats[own].invited:
        record.declined_id = player_id
        if len(players_named(table)) == 2 and not free_seats(table):
            table.state = pb.TABLE_STATE_CLOSED
    table.seats[own].Clear()
    if table.host_player_id == player_id:
        in_turn = [*table.seats[own:], *table.seats[:own]]
        next_hosts = (seat.occupant.player_id for seat in in_turn if not seat.invited)
        table.host_player_id = next(filter(None, next_hosts), "")
        if not table.host_player_id:
            table.state = pb.TABLE_STATE_CLOSED


def resize(table: Table, seats: int) -> None:
    """Add seats at the end, or take away the last of the free ones. A practice table's bots come and go."""
    if table.practice:
        del table.seats[seats:]
    free, surplus = free_seats(table), len(table.seats) - seats
    if surplus > len(free):
        taken = len(table.seats) - len(free)
        raise out_of_range(
            "seats", taken, MAX_SEATS, f"seats may not be fewer than the {taken} that are taken"
        )
    for number in free[::-1][: max(surplus, 0)]:
        del table.seats[number]
    table.seats.extend(TableSeat() for _ in range(-surplus))
    if table.practice:
        fill(table, BOT_LEVEL_STEADY)


def add_bot(table: Table, level: BotLevel.ValueType, number: int | None = None) -> None:
    seat = _seat(table, _first_free_seat(table) if number is None else number)
    if seat.occupant.player_id:
        raise invalid("seat", FIELD_NOT_ALLOWED, f"seat {number} is a player's: clear it first")
    if seat.occupant.bot:
        seat.occupant.bot = level
    else:
        seat.occupant.CopyFrom(bot(level, (other.occupant for other in table.seats)))


def fill(table: Table, level: BotLevel.ValueType) -> None:
    for number in free_seats(table):
        add_bot(table, level, number)


def clear_seat(record: TableRecord, number: int, by: str) -> None:
    """Whoever removes a host who is away becomes the host."""
    seat = _seat(record.table, number)
    if seat.occupant.player_id == by:
        raise invalid("seat", FIELD_NOT_ALLOWED, f"seat {number} is your own: leave the table instead")
    if record.table.practice:
        message = "A practice table has no free seats: change the number of seats instead"
        raise invalid("seat", FIELD_NOT_ALLOWED, message)
    if seat.occupant.player_id == record.table.host_player_id:
        record.table.host_player_id = by
    if seat.occupant.player_id:
        record.removed.append(seat.occupant.player_id)
        del record.removed[:-_REMOVALS_REMEMBERED]
    seat.Clear()


def start(table: Table) -> None:
    if free_seats(table):
        raise ApiError(ErrorReason.TABLE_NOT_FULL, "A seat is empty: add a bot, or wait for a player")
    if not is_full(table):
        raise ApiError(ErrorReason.TABLE_NOT_FULL, "A player has yet to accept: wait, or clear their seat")
    table.state, table.game_id = pb.TABLE_STATE_STARTING, new_game_id(table)


def match_of(before: TableRecord | None, after: TableRecord) -> Match | None:
    """The game to ask for, if this change starts the table."""
    table = after.table
    if table.state != pb.TABLE_STATE_STARTING or (before and before.table.state == pb.TABLE_STATE_STARTING):
        return None
    setup = GameSetup(
        game_id=table.game_id,
        seats=[seat.occupant for seat in table.seats],
        rules=table.rules,
        turn_seconds=table.turn_seconds,
        origin=ORIGIN_PRACTICE if table.practice else ORIGIN_TABLE,
        private=table.private,
        no_hints=table.no_hints or None,
        host_seat=seat_of(table, table.host_player_id) or 0,
    )
    return Match(setup=setup, practice_seed=after.practice_seed)


def finish_start(record: TableRecord | None, game_id: str, *, created: bool) -> TableRecord | None:
    if record and record.table.state == pb.TABLE_STATE_STARTING and record.table.game_id == game_id:
        record.table.state = pb.TABLE_STATE_STARTED if created else pb.TABLE_STATE_CLOSED
        record.game_not_created = not created
    return record


def expire(record: TableRecord) -> TableRecord | None:
    """An idle table closes, and one that has closed, or whose game is over, is deleted."""
    if record.table.state != pb.TABLE_STATE_OPEN:
        return None
    record.table.state = pb.TABLE_STATE_CLOSED
    record.table.revision += 1
    return record


def set_default_clock(record: TableRecord, public_seconds: int) -> None:
    """Unless a clock was asked for, there is one only where strangers may have to wait for each other."""
    table = record.table
    if not record.clock_chosen:
        is_alone = sum(not seat.occupant.bot for seat in table.seats) == 1
        table.turn_seconds = 0 if table.private or is_alone else public_seconds
