"""The rules of a table. Each function changes the record that it is given, or refuses, and does no I/O."""

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, BotLevel, Occupant
from femhundre.v1.table_pb2 import (
    TABLE_STATE_CLOSED,
    TABLE_STATE_OPEN,
    TABLE_STATE_STARTED,
    TABLE_STATE_STARTING,
    Table,
    TableSeat,
)
from femhundre_services.lobby.occupants import bot
from femhundre_services.runtime.errors import ApiError, invalid

_REMOVALS_REMEMBERED = 200


def table_not_found() -> ApiError:
    return ApiError(ErrorReason.TABLE_NOT_FOUND, "No table has that id or code, or it has expired")


def seat_of(table: Table, player_id: str) -> int | None:
    """The seat in which a player sits, or that is kept for them."""
    seats = (number for number, seat in enumerate(table.seats) if seat.occupant.player_id == player_id)
    return next(seats, None) if player_id else None


def free_seats(table: Table) -> list[int]:
    return [number for number, seat in enumerate(table.seats) if not seat.HasField("occupant")]


def is_full(table: Table) -> bool:
    return not free_seats(table) and not any(seat.invited for seat in table.seats)


def has_started(table: Table) -> bool:
    return table.state in (TABLE_STATE_STARTING, TABLE_STATE_STARTED)


def visible(record: TableRecord | None, player_id: str) -> TableRecord:
    """The record, if the player may know of it."""
    if record is None:
        raise table_not_found()
    if record.table.private and seat_of(record.table, player_id) is None:
        _check_not_removed(record, player_id)
        raise table_not_found()
    return record


def shown(record: TableRecord, player_id: str) -> Table:
    table = Table()
    table.CopyFrom(record.table)
    if seat_of(table, player_id) is None:
        table.code = ""
    if table.state != TABLE_STATE_STARTED:
        table.game_id = ""
    return table


def check_host(table: Table, player_id: str) -> None:
    if table.host_player_id != player_id:
        raise ApiError(ErrorReason.NOT_HOST, "Only the table's host may do this")


def check_open(table: Table) -> None:
    if table.state != TABLE_STATE_OPEN:
        raise ApiError(
            ErrorReason.TABLE_NOT_OPEN, f"The table has {'started' if has_started(table) else 'closed'}"
        )


def _check_not_removed(record: TableRecord, player_id: str) -> None:
    if player_id in record.removed:
        raise ApiError(ErrorReason.REMOVED_FROM_TABLE, "The host has removed you from this table")


def _first_free_seat(table: Table) -> int:
    if free := free_seats(table):
        return free[0]
    raise ApiError(ErrorReason.TABLE_FULL, "The table is full")


def _seat(table: Table, number: int) -> TableSeat:
    if number >= len(table.seats):
        raise invalid(f"seat must be from 0 to {len(table.seats) - 1}")
    return table.seats[number]


def join(record: TableRecord, player: Occupant, game_id: str) -> None:
    """Seat a player. The last to accept a rematch starts it, as the game `game_id`."""
    table = record.table
    own = seat_of(table, player.player_id)
    if own is not None and has_started(table):
        return
    _check_not_removed(record, player.player_id)
    check_open(table)
    if own is not None and not table.seats[own].invited:
        return
    table.seats[_first_free_seat(table) if own is None else own].CopyFrom(TableSeat(occupant=player))
    if record.rematch and is_full(table):
        start(table, game_id)


def leave(table: Table, player_id: str) -> None:
    own = seat_of(table, player_id)
    if own is None or table.state == TABLE_STATE_CLOSED:
        return
    check_open(table)
    table.seats[own].Clear()
    if table.host_player_id == player_id:
        in_turn = [*table.seats[own:], *table.seats[:own]]
        heirs = (seat.occupant.player_id for seat in in_turn if not seat.invited)
        table.host_player_id = next(filter(None, heirs), "")
        if not table.host_player_id:
            table.state = TABLE_STATE_CLOSED


def resize(table: Table, seats: int) -> None:
    """Add seats at the end, or take away the last of the free ones. A practice table's bots come and go."""
    if table.practice:
        del table.seats[seats:]
    free, surplus = free_seats(table), len(table.seats) - seats
    if surplus > len(free):
        raise invalid(f"seats may not be fewer than the {len(table.seats) - len(free)} that are taken")
    for number in free[::-1][: max(surplus, 0)]:
        del table.seats[number]
    table.seats.extend(TableSeat() for _ in range(-surplus))
    if table.practice:
        fill(table, BOT_LEVEL_STEADY)


def add_bot(table: Table, level: BotLevel.ValueType, number: int | None = None) -> None:
    seat = _seat(table, _first_free_seat(table) if number is None else number)
    if seat.occupant.player_id:
        raise invalid(f"seat {number} is a player's: clear it first")
    if seat.occupant.bot:
        seat.occupant.bot = level
    else:
        seat.occupant.CopyFrom(bot(level, (other.occupant for other in table.seats)))


def fill(table: Table, level: BotLevel.ValueType) -> None:
    for number in free_seats(table):
        add_bot(table, level, number)


def clear_seat(record: TableRecord, number: int) -> None:
    seat = _seat(record.table, number)
    if seat.occupant.player_id == record.table.host_player_id:
        raise invalid(f"seat {number} is your own: leave the table instead")
    if record.table.practice:
        raise invalid("A practice table has no free seats: change the number of seats instead")
    if seat.occupant.player_id:
        record.removed.append(seat.occupant.player_id)
        del record.removed[:-_REMOVALS_REMEMBERED]
    seat.Clear()


def start(table: Table, game_id: str) -> None:
    if free_seats(table):
        raise ApiError(
            ErrorReason.TABLE_NOT_FULL, "A seat is empty: fill it with a bot, or wait for a player"
        )
    if not is_full(table):
        raise ApiError(ErrorReason.TABLE_NOT_FULL, "A player has yet to accept: wait, or clear their seat")
    table.state, table.game_id = TABLE_STATE_STARTING, game_id


def set_default_clock(record: TableRecord, public_seconds: int) -> None:
    """Unless a clock was asked for, there is one only where strangers may have to wait for each other."""
    table = record.table
    if not record.clock_chosen:
        is_alone = sum(not seat.occupant.bot for seat in table.seats) == 1
        table.turn_seconds = 0 if table.private or is_alone else public_seconds
