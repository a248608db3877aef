"""Turns what a host asks for into a table, refusing what is out of range."""

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, GameSetup, Occupant, Rules
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, CreateTableRequest, Table, TableSeat, UpdateTableRequest
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_log.table.slow import LONGEST_TURN_SECONDS
from femhundre_services.lobby.occupants import checked_level
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.codes import new_code
from femhundre_services.runtime.errors import out_of_range, too_long
from femhundre_services.runtime.serving.fields import checked_rules
from femhundre_services.store import clock

_DEFAULT_SEATS = 4
_LONGEST_SEED = 256


def _checked_seats(seats: int) -> int:
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise out_of_range("seats", MIN_SEATS, MAX_SEATS)
    return seats


def _choose_clock(
    record: TableRecord, request: CreateTableRequest | UpdateTableRequest, shortest: int
) -> None:
    if request.HasField("turn_seconds"):
        if request.turn_seconds and not shortest <= request.turn_seconds <= LONGEST_TURN_SECONDS:
            message = f"turn_seconds must be 0, for no clock, or from {shortest} to {LONGEST_TURN_SECONDS}"
            raise out_of_range("turn_seconds", shortest, LONGEST_TURN_SECONDS, message)
        record.table.turn_seconds, record.clock_chosen = request.turn_seconds, True


def _choose_hints(table: Table, *, no_hints: bool) -> None:
    table.ClearField("no_hints")
    if no_hints:
        table.no_hints = True


def _open_table(table_id: str, host: Occupant, rules: Rules, *, private: bool) -> Table:
    table = Table(table_id=table_id, state=TABLE_STATE_OPEN, host_player_id=host.player_id, rules=rules)
    table.create_time.FromMilliseconds(clock.now())
    if private:
        table.private, table.code = True, new_code()
    return table


def new_table(table_id: str, host: Occupant, request: CreateTableRequest, shortest_turn: int) -> TableRecord:
    if len(request.bots) >= (seats := _checked_seats(request.seats or MAX_SEATS)):
        raise out_of_range("bots", 0, seats - 1, "bots must leave a seat for the host")
    if len(request.practice_seed) > _LONGEST_SEED:
        raise too_long("practice_seed", _LONGEST_SEED)
    record = TableRecord(
        table=_open_table(table_id, host, checked_rules(request.rules), private=request.private),
        practice_seed=request.practice_seed,
    )
    _choose_clock(record, request, shortest_turn)
    table = record.table
    _choose_hints(table, no_hints=request.no_hints)
    table.seats.add(occupant=host)
    seating.resize(table, request.seats or (len(request.bots) + 1 if request.bots else _DEFAULT_SEATS))
    for level in request.bots:
        seating.add_bot(table, checked_level(level, "bots"))
    if request.practice_seed:
        table.practice, table.private, table.code = True, True, ""
    if request.practice_seed or request.start:
        seating.fill(table, BOT_LEVEL_STEADY)
    return record


def update(record: TableRecord, request: UpdateTableRequest, shortest_turn: int) -> None:
    if request.HasField("seats"):
        seating.resize(record.table, _checked_seats(request.seats))
    if request.HasField("rules"):
        record.table.rules.CopyFrom(checked_rules(request.rules))
    if request.HasField("no_hints"):
        _choose_hints(record.table, no_hints=request.no_hints)
    _choose_clock(record, request, shortest_turn)


def rematch_table(table_id: str, host: Occupant, ended: GameSetup) -> TableRecord:
    """A table with the game's seats, rules, clock and hints, to which each of its players is invited."""
    table = _open_table(table_id, host, ended.rules, private=ended.private)
    table.turn_seconds = ended.turn_seconds
    _choose_hints(table, no_hints=ended.no_hints)
    table.seats.extend(
        TableSeat() if occupant.erased else TableSeat(occupant=occupant, invited=not occupant.bot)
        for occupant in ended.seats
    )
    return TableRecord(table=table, clock_chosen=True, rematch=True)
