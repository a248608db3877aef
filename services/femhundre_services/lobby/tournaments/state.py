"""A tournament as its log leaves it. No I/O. Times are Unix milliseconds, and numbers begin at 1."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1.tournament_records_pb2 import HeatStarted, TableOutcome, TableSeating, TournamentEvent
from femhundre_log import LogError

_Item = TypeVar("_Item")


class Entrant(NamedTuple):
    number: int
    player_id: str
    """Empty for a guest: someone with no device, whom the organiser has added by name."""
    entered: int
    """When they entered, or last came back."""
    name: str = ""
    """A guest's."""
    added_by: str = ""
    has_left: bool = False
    is_removed: bool = False
    is_erased: bool = False
    attendance: pb.Attendance.ValueType = pb.ATTENDANCE_UNSPECIFIED

    @property
    def is_withdrawn(self) -> bool:
        return self.has_left or self.is_removed


class Table(NamedTuple):
    seats: tuple[int, ...]
    """The entrants' numbers."""
    real_cards: bool = False
    game_id: str = ""
    """The id that its game or pad has, or will have."""
    is_open: bool = False
    is_stopped: bool = False
    played: TableOutcome | None = None
    entered: TableOutcome | None = None
    ended: int = 0
    """When it first had a result."""

    @property
    def result(self) -> TableOutcome | None:
        return self.entered or self.played

    def was_left_by(self, entrant: int) -> bool:
        """Whether they resigned from its game, or a bot had their seat at the end."""
        played = self.played
        return played is not None and self.seats.index(entrant) in (*played.resigned, *played.stand_ins)


class Draw(NamedTuple):
    tables: tuple[Table, ...]
    is_edited: bool = False

    @property
    def field(self) -> set[int]:
        return {number for table in self.tables for number in table.seats}


@dataclass(frozen=True, eq=False)
class Heat:
    number: int
    settings: pb.TournamentSettings
    """As they were at its start, without the name."""
    started: int
    tables: tuple[Table, ...]

    @property
    def limit(self) -> int:
        """When its time limit passes, or 0."""
        seconds = self.settings.time_limit_seconds
        return seconds and self.started + 1000 * seconds

    @cached_property
    def playing(self) -> int:
        return sum(table.result is None for table in self.tables)

    @cached_property
    def ended(self) -> int:
        return 0 if self.playing else max(table.ended for table in self.tables)

    @cached_property
    def table_of(self) -> dict[int, int]:
        return {entrant: at for at, table in enumerate(self.tables, 1) for entrant in table.seats}


class Placed(NamedTuple):
    """A table, and where it stands."""

    heat: Heat
    number: int
    table: Table

    def outcome(self, totals: Iterable[int], places: Iterable[int]) -> TableOutcome:
        return TableOutcome(heat=self.heat.number, table=self.number, totals=totals, places=places)

    def tie(self) -> TableOutcome:
        """For a game or a pad that is damaged. The heat goes on, and the organiser can correct the result."""
        return self.outcome([0] * len(self.table.seats), [1] * len(self.table.seats))


class Adjustment(NamedTuple):
    entrant: int
    points: int
    reason: str
    writer: str
    time: int


@dataclass(frozen=True, eq=False)
class Tournament:
    """Its messages are shared between states, so copy one before changing it."""

    settings: pb.TournamentSettings
    organisers: tuple[str, ...]
    """All that it has had, the present one last."""
    created: int
    changed: int
    projector_key: str = ""
    entrants: tuple[Entrant, ...] = ()
    numbers: Mapping[str, int] = field(default_factory=dict)
    """The entrants' numbers, by player id."""
    draw: Draw | None = None
    heats: tuple[Heat, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    closed: int = 0
    """When the heats to come were called off, or 0."""
    erased: frozenset[str] = frozenset()

    @property
    def organiser(self) -> str:
        return self.organisers[-1]

    @property
    def is_playing(self) -> bool:
        return bool(self.heats and self.heats[-1].playing)

    @property
    def heats_to_come(self) -> int:
        return 0 if self.closed else self.settings.heats - len(self.heats)

    @property
    def state(self) -> pb.TournamentState.ValueType:
        if self.is_playing:
            return pb.TOURNAMENT_STATE_PLAYING
        if not self.heats_to_come:
            return pb.TOURNAMENT_STATE_FINISHED
        return pb.TOURNAMENT_STATE_BETWEEN_HEATS if self.heats else pb.TOURNAMENT_STATE_OPEN

    @property
    def is_finished(self) -> bool:
        return self.state == pb.TOURNAMENT_STATE_FINISHED

    @property
    def finished(self) -> int:
        """When it finished, or 0."""
        if not self.is_finished:
            return 0
        return max(self.closed, self.heats[-1].ended if self.heats else 0)

    @property
    def next_start(self) -> int:
        """When the next heat starts by itself, or 0."""
        if self.is_playing or not self.heats_to_come:
            return 0
        if not self.heats:
            return self.settings.start_time.ToMilliseconds()
        return self.settings.pause_seconds and self.heats[-1].ended + 1000 * self.settings.pause_seconds

    def entrant(self, number: int) -> Entrant:
        return self.entrants[number - 1]

    def entry_of(self, player_id: str) -> Entrant | None:
        return self.entrant(self.numbers[player_id]) if player_id in self.numbers else None

    def has_guest(self, table: Table) -> bool:
        return not all(self.entrant(number).player_id for number in table.seats)

    def tables(self) -> Iterator[Placed]:
        return (Placed(heat, at, table) for heat in self.heats for at, table in enumerate(heat.tables, 1))


def evolve(cup: Tournament | None, event: TournamentEvent, time: int) -> Tournament:
    kind, by = event.WhichOneof("kind"), event.player_id
    if cup is None:
        return Tournament(event.settings, (by,), created=time, changed=time)
    cup = replace(cup, changed=time)
    match kind:
        case "settings":
            return _with_settings(cup, event.settings)
        case "projector_key":
            return replace(cup, projector_key=event.projector_key)
        case "taken_over":
            return replace(cup, organisers=(*cup.organisers, by))
        case "entered":
            new = Entrant(len(cup.entrants) + 1, by, time)
            return replace(cup, entrants=(*cup.entrants, new), numbers={**cup.numbers, by: new.number})
        case "guest_added":
            new = Entrant(len(cup.entrants) + 1, "", time, event.guest_added, by)
            return replace(cup, entrants=(*cup.entrants, new))
        case "withdrawn":
            return _with_entrant(cup, cup.entrant(event.withdrawn)._replace(has_left=True))
        case "removed":
            return _with_entrant(cup, cup.entrant(event.removed)._replace(is_removed=True))
        case "returned":
            back = cup.entrant(event.returned)._replace(has_left=False, is_removed=False, entered=time)
            return _with_entrant(cup, back)
        case "readmitted":
            return _with_entrant(cup, cup.entrant(event.readmitted)._replace(is_removed=False))
        case "attendance":
            word = event.attendance
            return _with_entrant(cup, cup.entrant(word.entrant)._replace(attendance=word.attendance))
        case "drawn":
            return replace(cup, draw=Draw(tuple(map(_seated, event.drawn.tables)), event.drawn.edited))
        case "swapped" if cup.draw:
            one, other = event.swapped.entrant, event.swapped.other
            swap = {one: other, other: one}
            tables = (t._replace(seats=tuple(swap.get(n, n) for n in t.seats)) for t in cup.draw.tables)
            return replace(cup, draw=Draw(tuple(tables), is_edited=True))
        case "real_cards" if cup.draw:
            at = event.real_cards.table
            marked = cup.draw.tables[at - 1]._replace(real_cards=event.real_cards.real_cards)
            return replace(cup, draw=Draw(_put(cup.draw.tables, at, marked), is_edited=True))
        case "heat_started":
            return _start(cup, event.heat_started)
        case "tables_opened":
            return _with_tables(cup, event.tables_opened.heat, event.tables_opened.tables, is_open=True)
        case "tables_stopped":
            return _with_tables(cup, event.tables_stopped.heat, event.tables_stopped.tables, is_stopped=True)
        case "played":
            return _with_result(cup, event.played, played=event.played)
        case "result_entered":
            return _with_result(cup, event.result_entered, entered=event.result_entered, is_stopped=True)
        case "adjusted":
            given = Adjustment(event.adjusted.entrant, event.adjusted.points, event.adjusted.reason, by, time)
            return replace(cup, adjustments=(*cup.adjustments, given))
        case "ended":
            return replace(cup, closed=time, draw=None)
        case "name_erased":
            return _with_entrant(cup, cup.entrant(event.name_erased)._replace(is_erased=True))
        case "player_erased":
            return _without_player(cup, event.player_erased)
    raise LogError("a tournament's log holds an event that this program does not know")


def scrubbed(event: TournamentEvent, cup: Tournament) -> TournamentEvent:
    """The event without the texts of those who have since been erased."""
    event, is_by_erased = copy(event), event.player_id in cup.erased
    if event.HasField("settings") and is_by_erased:
        event.settings.name = ""
    if event.HasField("adjusted") and (is_by_erased or cup.entrant(event.adjusted.entrant).is_erased):
        event.adjusted.reason = ""
    # No two guests have had the same name.
    if event.guest_added and any(each.is_erased and each.name == event.guest_added for each in cup.entrants):
        event.guest_added = ""
    return event


def _put(items: tuple[_Item, ...], number: int, item: _Item) -> tuple[_Item, ...]:
    return (*items[: number - 1], item, *items[number:])


def _seated(table: TableSeating) -> Table:
    return Table(tuple(table.entrants), table.real_cards)


def _with_settings(cup: Tournament, new: pb.TournamentSettings) -> Tournament:
    old = cup.settings
    seats_alike = (old.pairs, old.last_heat_by_standings) == (new.pairs, new.last_heat_by_standings)
    is_kept = cup.draw and seats_alike and (old.heats == new.heats or cup.draw.is_edited)
    if new.heats == len(cup.heats) < old.heats and not cup.is_playing:
        cup = replace(cup, closed=cup.closed or cup.changed)
    return replace(cup, settings=new, draw=cup.draw if is_kept and new.heats > len(cup.heats) else None)


def _with_entrant(cup: Tournament, entrant: Entrant) -> Tournament:
    return replace(cup, entrants=_put(cup.entrants, entrant.number, entrant))


def _start(cup: Tournament, started: HeatStarted) -> Tournament:
    tables = (
        _seated(table)._replace(game_id=hashlib.sha256(f"{started.secret} {at}".encode()).hexdigest()[:32])
        for at, table in enumerate(started.tables, 1)
    )
    (settings := copy(cup.settings)).name = ""
    heat = Heat(len(cup.heats) + 1, settings, cup.changed, tuple(tables))
    entrants = (
        each._replace(attendance=pb.ATTENDANCE_UNSPECIFIED)
        if each.attendance == pb.ATTENDANCE_ABSENT
        else each
        for each in cup.entrants
    )
    return replace(cup, heats=(*cup.heats, heat), draw=None, entrants=tuple(entrants))


def _with_tables(cup: Tournament, number: int, tables: Iterable[int], **fields: object) -> Tournament:
    changed = list((heat := cup.heats[number - 1]).tables)
    for at in tables:
        changed[at - 1] = changed[at - 1]._replace(**fields)  # type: ignore[arg-type]
    return replace(cup, heats=_put(cup.heats, number, replace(heat, tables=tuple(changed))))


def _with_result(cup: Tournament, result: TableOutcome, **fields: object) -> Tournament:
    ended = cup.heats[result.heat - 1].tables[result.table - 1].ended or cup.changed
    return _with_tables(cup, result.heat, [result.table], ended=ended, **fields)


def _without_player(cup: Tournament, player_id: str) -> Tournament:
    def without(entrant: Entrant) -> Entrant:
        if entrant.player_id == player_id:
            return entrant._replace(has_left=True, is_erased=True)
        return entrant._replace(is_erased=True) if entrant.added_by == player_id else entrant

    return replace(cup, entrants=tuple(map(without, cup.entrants)), erased=cup.erased | {player_id})
