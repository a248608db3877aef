"""What a tournament shows to each of its viewers. No I/O."""

from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1.setup_pb2 import Occupant
from femhundre_log.files.erased import ERASED_NAME, erase_occupant
from femhundre_log.table.schedule import set_time
from femhundre_services.lobby.tournaments.logs import TournamentLog
from femhundre_services.lobby.tournaments.standings import UNIT, Line, heat_scores, standings
from femhundre_services.lobby.tournaments.state import Heat, Table, Tournament

_BRIEF_LINES, _BRIEF_TABLES = 60, 30


def listed(log: TournamentLog, organiser_name: str, viewer: str) -> pb.Tournament:
    shown = _outline(log, organiser_name)
    shown.entrant_count, shown.brief = len(standings(log.state)), True
    return _for_viewer(shown, log.state, viewer)


def in_inbox(log: TournamentLog, player_id: str) -> pb.InboxTournament | None:
    """None if the player has no part in it."""
    cup, entrant = log.state, log.state.entry_of(player_id)
    if player_id != cup.organiser and (entrant is None or entrant.is_withdrawn):
        return None
    shown = pb.InboxTournament(
        tournament_id=log.id,
        name=cup.settings.name,
        state=cup.state,
        heat=len(cup.heats),
        you_organise=player_id == cup.organiser,
    )
    if entrant and cup.heats and (at := cup.heats[-1].table_of.get(entrant.number)):
        shown.table, table = at, cup.heats[-1].tables[at - 1]
        if not table.real_cards:
            shown.game_id = table.game_id
        elif table.is_open and not table.result:
            shown.pad_id = table.game_id
    return shown


def _outline(log: TournamentLog, organiser_name: str) -> pb.Tournament:
    cup = log.state
    organiser = Occupant(player_id=cup.organiser, name=organiser_name)
    if cup.organiser in cup.erased:
        erase_occupant(organiser)
    shown = pb.Tournament(
        tournament_id=log.id, settings=cup.settings, state=cup.state, organiser=organiser, version=log.version
    )
    set_time(shown.create_time, cup.created)
    if cup.next_start:
        set_time(shown.next_start_time, cup.next_start)
    for heat in cup.heats:
        each = shown.heats.add(number=heat.number, table_count=len(heat.tables), tables_playing=heat.playing)
        set_time(each.start_time, heat.started)
        if heat.limit:
            set_time(each.limit_time, heat.limit)
    return shown


def _for_viewer(shown: pb.Tournament, cup: Tournament, viewer: str) -> pb.Tournament:
    shown.your_number = cup.numbers.get(viewer, 0)
    if viewer == cup.organiser:
        shown.you_organise, shown.projector_key = True, cup.projector_key
    return shown


@dataclass(frozen=True)
class Snapshot:
    """A tournament at one moment. What its viewers have in common is worked out once."""

    log: TournamentLog
    names: Mapping[str, str]
    """By player id."""
    field: Collection[int]
    """The entrants who are there."""

    def view(self, viewer: str, *, whole: bool = False) -> pb.Tournament:
        cup = self.log.state
        if whole or viewer == cup.organiser or len(self._lines) <= _BRIEF_LINES:
            shown = _for_viewer(deepcopy(self._whole), cup, viewer)
            if shown.you_organise:
                former = (each.number for each in cup.entrants if each.number not in self._lines)
                shown.former_entrants.extend(self._entrant(Line(number, 0, 0, 0, 0)) for number in former)
            return shown
        shown, own = deepcopy(self._brief), cup.numbers.get(viewer, 0)
        if own in self._lines and all(each.number != own for each in shown.entrants):
            shown.entrants.append(self._entrant(self._lines[own]))
        for heat, each in zip(cup.heats, shown.heats, strict=True):
            if (at := heat.table_of.get(own, 0)) > _BRIEF_TABLES:
                self._add_table(each, at, heat.tables[at - 1], heat)
        if cup.draw and (at := self._drawn_at.get(own, 0)) > _BRIEF_TABLES:
            self._add_table(shown.next_heat, at, cup.draw.tables[at - 1])
        return _for_viewer(shown, cup, viewer)

    def projected(self) -> pb.Tournament:
        """With no id that would open anything else."""
        shown = deepcopy(self._whole)
        shown.tournament_id = shown.organiser.player_id = ""
        for entrant in shown.entrants:
            entrant.player_id = ""
        for table in (table for heat in shown.heats for table in heat.tables):
            table.game_id = table.pad_id = ""
        return shown

    @cached_property
    def _lines(self) -> dict[int, Line]:
        return {line.entrant: line for line in standings(self.log.state)}

    @cached_property
    def _drawn_at(self) -> dict[int, int]:
        tables = self.log.state.draw.tables if self.log.state.draw else ()
        return {number: at for at, table in enumerate(tables, 1) for number in table.seats}

    @cached_property
    def _whole(self) -> pb.Tournament:
        return self._built(self._lines.values(), None)

    @cached_property
    def _brief(self) -> pb.Tournament:
        return self._built(list(self._lines.values())[:_BRIEF_LINES], _BRIEF_TABLES)

    def _built(self, lines: Iterable[Line], most_tables: int | None) -> pb.Tournament:
        cup = self.log.state
        shown = _outline(self.log, self.names[cup.organiser])
        shown.entrant_count, shown.brief = len(self._lines), most_tables is not None
        shown.entrants.extend(map(self._entrant, lines))
        for heat, each in zip(cup.heats, shown.heats, strict=True):
            for at, table in enumerate(heat.tables[:most_tables], 1):
                self._add_table(each, at, table, heat)
        if draw := cup.draw:
            shown.next_heat.number, shown.next_heat.table_count = len(cup.heats) + 1, len(draw.tables)
            shown.next_heat.outdated = draw.field != self.field
            for at, table in enumerate(draw.tables[:most_tables], 1):
                self._add_table(shown.next_heat, at, table)
        for number, points, reason, _, time in cup.adjustments:
            given = shown.adjustments.add(
                entrant=number, name=self._name(number), points=points, reason=reason
            )
            set_time(given.time, time)
        return shown

    def _name(self, number: int) -> str:
        entrant = self.log.state.entrant(number)
        return ERASED_NAME if entrant.is_erased else entrant.name or self.names[entrant.player_id]

    def _entrant(self, line: Line) -> pb.Entrant:
        cup, number = self.log.state, line.entrant
        entrant = cup.entrant(number)
        added = pb.Entrant(
            number=number,
            name=self._name(number),
            player_id=entrant.player_id,
            no_device=not entrant.player_id,
            withdrawn=entrant.is_withdrawn,
            removed=entrant.is_removed,
            absent=not (entrant.is_withdrawn or number in self.field),
            attendance=entrant.attendance,
            place=line.place,
            points=line.points / UNIT,
            margin=line.margin / UNIT,
            adjustment=line.adjustment,
        )
        for heat in cup.heats:
            score = heat_scores(heat).get(number)
            added.heats.add(table=heat.table_of.get(number), points=score.points / UNIT if score else None)
        return added

    def _add_table(self, shown: pb.Heat, at: int, table: Table, heat: Heat | None = None) -> None:
        result, opened = table.result, table.game_id if table.is_open else ""
        added = shown.tables.add(
            number=at,
            real_cards=table.real_cards or self.log.state.has_guest(table),
            game_id="" if table.real_cards else opened,
            pad_id=opened if table.real_cards else "",
            finished=result is not None,
            by_organiser=table.entered is not None,
        )
        for seat, number in enumerate(table.seats):
            seated = added.seats.add(entrant=number, name=self._name(number))
            if heat and result:
                seated.total, seated.resigned = result.totals[seat], seat in result.resigned
                seated.missed = seat in result.missed
                seated.points = heat_scores(heat)[number].points / UNIT
