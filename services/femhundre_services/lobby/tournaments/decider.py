"""Who may do what in a tournament, and the events that follow. No I/O.

A request that would change nothing gives no event. Settings and texts have been checked by the caller.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, assert_never

from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1 import tournament_records_pb2 as records
from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED, ErrorReason
from femhundre.v1.tournament_records_pb2 import HeatTables, TableSeating
from femhundre.v1.tournament_records_pb2 import TournamentEvent as Event
from femhundre_log.files.names import appearance
from femhundre_services.lobby.tournaments.drawing import Silence, field_of, holds, mended
from femhundre_services.lobby.tournaments.setting_up import MOST_HEATS, within
from femhundre_services.lobby.tournaments.standings import places_of
from femhundre_services.lobby.tournaments.state import Draw, Entrant, Placed, Table, Tournament
from femhundre_services.runtime.errors import ApiError, invalid

MOST_ENTRANTS = 2000
_MOST_ADJUSTMENTS, _MOST_POINTS, _MOST_TOTAL = 500, 2000, 100_000


class Seat(NamedTuple):
    """Seat the next heat and, given a secret for its games' ids, start it."""

    heat: int
    draw: Draw
    """Used unless the tournament's own seating holds. It may have been made for an earlier field."""
    silence: Silence
    afresh: bool = False
    secret: str = ""


class Sighting(NamedTuple):
    """The server has found a table's game or pad, and how it ended if it has."""

    placed: Placed
    outcome: records.TableOutcome | None = None


class ReplaceKey(NamedTuple):
    key: str


OrganiserCommand: TypeAlias = (
    pb.UpdateTournamentRequest
    | pb.AddEntrantRequest
    | pb.RemoveEntrantRequest
    | pb.SetAttendanceRequest
    | Seat
    | pb.SwapEntrantsRequest
    | pb.SetRealCardsRequest
    | pb.EndHeatTableRequest
    | pb.SetTableResultRequest
    | pb.AdjustPointsRequest
    | ReplaceKey
    | pb.EndTournamentRequest
)
Command: TypeAlias = (
    pb.EnterTournamentRequest
    | pb.WithdrawFromTournamentRequest
    | pb.TakeOverTournamentRequest
    | OrganiserCommand
)


def create(organiser: str, settings: pb.TournamentSettings, projector_key: str) -> list[Event]:
    return [Event(player_id=organiser, settings=settings), Event(projector_key=projector_key)]


def decide(cup: Tournament, by: str, command: Command) -> list[Event]:
    """`by` is a player's id, or empty for the server. Raises ApiError."""
    if by in cup.erased:  # A call that was under way must not bring a text back.
        raise ApiError(ErrorReason.TOKEN_INVALID, "This player has been erased")
    match command:
        case pb.EnterTournamentRequest():
            events = _enter(cup, cup.entry_of(by), by)
        case pb.WithdrawFromTournamentRequest():
            own = cup.entry_of(by)
            events = [Event(withdrawn=own.number)] if own and not (own.has_left or cup.is_finished) else []
        case pb.TakeOverTournamentRequest():
            events = [] if by == cup.organiser else [Event(taken_over=True)]
        case _:
            if by:
                check_organiser(cup, by)
            events = _organise(cup, command)
    for event in events:
        event.player_id = by
    return events


def record(cup: Tournament, sightings: Sequence[Sighting]) -> list[Event]:
    """What the log lacks of them."""
    tables = {table.game_id: table for _, _, table in cup.tables()} if sightings else {}
    opened: dict[int, list[int]] = {}
    played = []
    for (heat, number, seen), outcome in sightings:
        if table := tables.get(seen.game_id):  # A failover may have lost the heat.
            if not table.is_open:
                opened.setdefault(heat.number, []).append(number)
            if outcome and outcome != table.played:
                played.append(Event(played=outcome))
    return [Event(tables_opened=HeatTables(heat=heat, tables=each)) for heat, each in opened.items()] + played


def check_organiser(cup: Tournament, player_id: str) -> None:
    if player_id != cup.organiser:
        message = "Only the tournament's organiser may do this. An admin can take it over"
        raise ApiError(ErrorReason.NOT_ORGANISER, message)


def check_seatable(cup: Tournament, field: Sequence[int]) -> None:
    _check_heats_to_come(cup)
    if cup.is_playing:
        raise ApiError(ErrorReason.HEAT_NOT_OVER, "A table is still playing: wait for it, or end it")
    if len(field) < 2:
        raise ApiError(ErrorReason.TOO_FEW_ENTRANTS, "A heat needs two entrants who are there")


def _organise(cup: Tournament, command: OrganiserCommand) -> list[Event]:
    match command:
        case pb.UpdateTournamentRequest():
            return _update(cup, command.settings)
        case pb.AddEntrantRequest():
            return _readmit(cup, command.entrant) if command.entrant else _add_guest(cup, command.name)
        case pb.RemoveEntrantRequest():
            return _remove(cup, _entrant(cup, command.entrant), erase_name=command.erase_name)
        case pb.SetAttendanceRequest():
            return _set_attendance(cup, _entrant(cup, command.entrant), command.attendance)
        case Seat():
            return _seat(cup, command)
        case pb.SwapEntrantsRequest():
            return _swap(_draw(cup), command.entrant, command.other)
        case pb.SetRealCardsRequest():
            return _mark(cup, _draw(cup), command.table, real_cards=command.real_cards)
        case pb.EndHeatTableRequest():
            table = _table(cup, command.heat, command.table)
            stopped = HeatTables(heat=command.heat, tables=[command.table])
            return [] if table.result or table.is_stopped else [Event(tables_stopped=stopped)]
        case pb.SetTableResultRequest():
            return _set_result(_table(cup, command.heat, command.table), command)
        case pb.AdjustPointsRequest():
            return _adjust(cup, _entrant(cup, command.entrant), command)
        case ReplaceKey():
            return [Event(projector_key=command.key)]
        case pb.EndTournamentRequest():
            return _end(cup)
        case _:
            assert_never(command)


def _check_heats_to_come(cup: Tournament) -> None:
    if not cup.heats_to_come:
        raise ApiError(ErrorReason.TOURNAMENT_OVER, "The tournament has no heat to come")


def _check_room(cup: Tournament) -> None:
    _check_heats_to_come(cup)
    if len(cup.entrants) >= MOST_ENTRANTS:
        raise ApiError(
            ErrorReason.ENTRY_REFUSED, f"The tournament is full: it takes {MOST_ENTRANTS} entrants"
        )


def _entrant(cup: Tournament, number: int) -> Entrant:
    if not 1 <= number <= len(cup.entrants):
        raise invalid("entrant", FIELD_NOT_ALLOWED, f"The tournament has no entrant number {number}")
    return cup.entrant(number)


def _table(cup: Tournament, heat: int, number: int) -> Table:
    if not 1 <= heat <= len(cup.heats):
        raise invalid("heat", FIELD_NOT_ALLOWED, f"No heat with the number {heat} has started")
    tables = cup.heats[heat - 1].tables
    return tables[within("table", number, 1, len(tables)) - 1]


def _draw(cup: Tournament) -> Draw:
    if cup.draw is None:
        _check_heats_to_come(cup)
        raise ApiError(ErrorReason.HEAT_NOT_DRAWN, "The next heat has no seating yet: draw it first")
    return cup.draw


def _enter(cup: Tournament, own: Entrant | None, by: str) -> list[Event]:
    if own and not own.is_withdrawn:
        return []
    if own is None:
        _check_room(cup)
        if cup.settings.entries_closed and by != cup.organiser:
            raise ApiError(ErrorReason.ENTRY_REFUSED, "The tournament is closed to newcomers")
        return [Event(entered=True)]
    _check_heats_to_come(cup)
    if own.is_removed and by != cup.organiser:
        raise ApiError(ErrorReason.ENTRY_REFUSED, "The organiser has removed you, and can let you come back")
    return [Event(returned=own.number)]


def _add_guest(cup: Tournament, name: str) -> list[Event]:
    _check_room(cup)
    looks = appearance(name)
    if same := next((each for each in cup.entrants if each.name and appearance(each.name) == looks), None):
        if same.is_withdrawn and same.name == name:
            return [Event(readmitted=same.number)]
        raise invalid("name", FIELD_NOT_ALLOWED, f"Entrant number {same.number} has that name: add a letter")
    return [Event(guest_added=name)]


def _readmit(cup: Tournament, number: int) -> list[Event]:
    entrant = _entrant(cup, number)
    _check_heats_to_come(cup)
    if entrant.has_left and not entrant.is_removed:
        raise invalid("entrant", FIELD_NOT_ALLOWED, "That entrant has withdrawn, and only they can come back")
    return [Event(readmitted=number)] if entrant.is_removed else []


def _remove(cup: Tournament, entrant: Entrant, *, erase_name: bool) -> list[Event]:
    if erase_name and entrant.player_id:
        raise invalid(
            "erase_name", FIELD_NOT_ALLOWED, "Only a name that an organiser typed can be erased here"
        )
    events = [] if entrant.is_removed or cup.is_finished else [Event(removed=entrant.number)]
    return events + [Event(name_erased=entrant.number)] * (erase_name and not entrant.is_erased)


def _set_attendance(cup: Tournament, entrant: Entrant, word: pb.Attendance.ValueType) -> list[Event]:
    if word not in pb.Attendance.values():
        raise invalid("attendance", FIELD_MALFORMED, "attendance is none of its choices")
    _check_heats_to_come(cup)
    given = records.AttendanceSet(entrant=entrant.number, attendance=word)
    return [] if word == entrant.attendance else [Event(attendance=given)]


def _update(cup: Tournament, settings: pb.TournamentSettings) -> list[Event]:
    if settings.private != cup.settings.private:
        raise invalid(
            "settings.private", FIELD_NOT_ALLOWED, "Whether a tournament is private cannot be changed"
        )
    within("settings.heats", settings.heats, len(cup.heats), MOST_HEATS)
    if cup.is_finished and settings.heats != cup.settings.heats:
        raise ApiError(ErrorReason.TOURNAMENT_OVER, "The tournament has finished, and takes no more heats")
    return [] if settings == cup.settings else [Event(settings=settings)]


def _seat(cup: Tournament, command: Seat) -> list[Event]:
    if command.secret and 0 < command.heat <= len(cup.heats):
        return []
    check_seatable(cup, field := field_of(cup, command.silence))
    if command.heat != len(cup.heats) + 1:
        raise invalid("heat", FIELD_NOT_ALLOWED, f"The next heat is number {len(cup.heats) + 1}")
    draw = mended(
        cup, cup.draw if cup.draw and holds(cup, field) and not command.afresh else command.draw, field
    )
    tables = [TableSeating(entrants=table.seats, real_cards=table.real_cards) for table in draw.tables]
    if not command.secret:
        drawn = records.HeatSeating(tables=tables, edited=draw.is_edited)
        return [] if draw == cup.draw else [Event(drawn=drawn)]
    for seating, table in zip(tables, draw.tables, strict=True):
        seating.real_cards |= cup.has_guest(table)
    return [Event(heat_started=records.HeatStarted(tables=tables, secret=command.secret))]


def _swap(draw: Draw, one: int, other: int) -> list[Event]:
    for field, number in (("entrant", one), ("other", other)):
        if number not in draw.field:
            raise invalid(field, FIELD_NOT_ALLOWED, f"Entrant number {number} has no seat in the next heat")
    return [] if one == other else [Event(swapped=records.EntrantsSwapped(entrant=one, other=other))]


def _mark(cup: Tournament, draw: Draw, number: int, *, real_cards: bool) -> list[Event]:
    table = draw.tables[within("table", number, 1, len(draw.tables)) - 1]
    if cup.has_guest(table) and not real_cards:
        raise invalid("real_cards", FIELD_NOT_ALLOWED, "Someone at that table has no device")
    marked = records.RealCardsSet(table=number, real_cards=real_cards)
    return [] if real_cards == table.real_cards else [Event(real_cards=marked)]


def _set_result(table: Table, asked: pb.SetTableResultRequest) -> list[Event]:
    if len(asked.totals) != len(table.seats):
        raise invalid("totals", FIELD_NOT_ALLOWED, f"That table needs {len(table.seats)} totals")
    if not set(asked.resigned) <= set(table.seats):
        raise invalid("resigned", FIELD_NOT_ALLOWED, "resigned must hold numbers of entrants at that table")
    totals = [within("totals", total, -_MOST_TOTAL, _MOST_TOTAL) for total in asked.totals]
    resigned = [seat for seat, number in enumerate(table.seats) if number in asked.resigned]
    result = records.TableOutcome(
        heat=asked.heat,
        table=asked.table,
        totals=totals,
        places=places_of(totals, resigned),
        resigned=resigned,
    )
    return [] if result == table.entered else [Event(result_entered=result)]


def _adjust(cup: Tournament, entrant: Entrant, asked: pb.AdjustPointsRequest) -> list[Event]:
    if not within("points", asked.points, -_MOST_POINTS, _MOST_POINTS):
        raise invalid("points", FIELD_NOT_ALLOWED, "points may not be 0")
    if len(cup.adjustments) >= _MOST_ADJUSTMENTS:
        raise invalid(
            "points", FIELD_NOT_ALLOWED, f"A tournament takes {_MOST_ADJUSTMENTS} adjustments at most"
        )
    reason = "" if entrant.is_erased else asked.reason
    return [
        Event(adjusted=records.PointsAdjusted(entrant=entrant.number, points=asked.points, reason=reason))
    ]


def _end(cup: Tournament) -> list[Event]:
    playing = [at for _, at, table in cup.tables() if not (table.result or table.is_stopped)]
    events = [Event(tables_stopped=HeatTables(heat=len(cup.heats), tables=playing))] if playing else []
    return events + [Event(ended=True)] * bool(cup.heats_to_come)
