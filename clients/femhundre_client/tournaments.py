"""The lobby's calls for entering, following and running a tournament."""

from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from datetime import datetime
from typing import Any, TypedDict, Unpack

from femhundre.v1 import setup_pb2
from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1.tournament_pb2 import Tournament
from femhundre_engine import Rules

from .connection import Caller
from .fields import house_rules, new_request_id
from .game import Game

_ATTENDANCE = {None: pb.ATTENDANCE_UNSPECIFIED, True: pb.ATTENDANCE_PRESENT, False: pb.ATTENDANCE_ABSENT}


class Settings(TypedDict, total=False):
    """The fields of `TournamentSettings` that can be changed, less the name."""

    heats: int
    rounds: int
    rules: Rules | setup_pb2.Rules | None
    turn_seconds: int
    time_limit_seconds: int
    pause_seconds: int
    start_time: datetime | None
    pairs: bool
    last_heat_by_standings: bool
    entries_closed: bool


def _changed(settings: pb.TournamentSettings, changes: Settings) -> pb.TournamentSettings:
    fields: dict[str, Any] = {field.name: value for field, value in settings.ListFields()} | changes
    if "rules" in changes:
        fields["rules"] = rules = house_rules(changes["rules"])
        if rules and rules.rounds and "rounds" not in changes:
            fields["rounds"] = rules.rounds
    return pb.TournamentSettings(**fields)


def own_table(tournament: Tournament) -> pb.HeatTable | None:
    """The caller's table in the latest heat."""
    tables = tournament.heats[-1].tables if tournament.heats else ()
    return next((t for t in tables if any(s.entrant == tournament.your_number for s in t.seats)), None)


class Tournaments:
    """`client.tournaments`. Entrants, heats and tables are named by their numbers, from 1."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._stub = caller.connection.lobby

    async def _change(self, method: Any, request: Any) -> Tournament:
        request.request_id = new_request_id()
        tournament: Tournament = (await self._caller.call(method, request, waits=True)).tournament
        return tournament

    async def _follow(self, method: Callable[..., Any], request: object) -> AsyncGenerator[Tournament, None]:
        async with aclosing(
            self._caller.follow(lambda metadata: method(request, metadata=metadata))
        ) as stream:
            async for message in stream:
                if message.HasField("tournament"):
                    yield message.tournament

    async def create(self, name: str, *, private: bool = False, **settings: Unpack[Settings]) -> Tournament:
        """Make a tournament, with the caller as its organiser. They play only if they also `enter`."""
        chosen = _changed(pb.TournamentSettings(name=name, private=private), settings)
        return await self._change(self._stub.CreateTournament, pb.CreateTournamentRequest(settings=chosen))

    async def get(self, tournament_id: str) -> Tournament:
        """A tournament, with all its standings and tables."""
        request = pb.GetTournamentRequest(tournament_id=tournament_id)
        return (await self._caller.call(self._stub.GetTournament, request, waits=True)).tournament

    def list(
        self, *, mine: bool = False, include_private: bool = False, page_size: int = 0
    ) -> AsyncGenerator[Tournament, None]:
        """The public tournaments that have not finished, or all of the caller's own, newest first."""
        request = pb.ListTournamentsRequest(mine=mine, include_private=include_private, page_size=page_size)
        return self._caller.pages(self._stub.ListTournaments, request, lambda page: page.tournaments)

    def watch(self, tournament_id: str, *, whole: bool = False) -> AsyncGenerator[Tournament, None]:
        """The tournament now and after each change, for ever. An entrant who watches counts as present."""
        request = pb.WatchTournamentRequest(tournament_id=tournament_id, whole=whole)
        return self._follow(self._stub.WatchTournament, request)

    def watch_projector(self, key: str) -> AsyncGenerator[Tournament, None]:
        """Like `watch`, by the projector's key. It needs no token, and gives no ids."""
        return self._follow(self._stub.WatchProjector, pb.WatchProjectorRequest(key=key))

    async def games(self, tournament_id: str) -> AsyncGenerator[Game, None]:
        """Each of the caller's games on a screen, once, as it begins. It ends with the tournament."""
        last = ""
        async with aclosing(self.watch(tournament_id)) as changes:
            async for tournament in changes:
                if tournament.state == pb.TOURNAMENT_STATE_FINISHED:
                    return
                if (
                    (table := own_table(tournament))
                    and not table.finished
                    and table.game_id not in ("", last)
                ):
                    yield Game(self._caller, last := table.game_id)

    async def csv(self, tournament_id: str, *, semicolons: bool = False) -> str:
        """The standings as the text of a CSV file. Norwegian Excel expects `semicolons`."""
        request = pb.DownloadTournamentRequest(tournament_id=tournament_id, semicolons=semicolons)
        return (await self._caller.call(self._stub.DownloadTournament, request, waits=True)).csv

    async def enter(self, tournament_id: str) -> Tournament:
        """Play from the next heat on."""
        request = pb.EnterTournamentRequest(tournament_id=tournament_id)
        return await self._change(self._stub.EnterTournament, request)

    async def withdraw(self, tournament_id: str) -> Tournament:
        """Leave the heats to come. The caller keeps their points, and may enter again."""
        request = pb.WithdrawFromTournamentRequest(tournament_id=tournament_id)
        return await self._change(self._stub.WithdrawFromTournament, request)

    async def update(
        self, tournament_id: str, *, name: str | None = None, **settings: Unpack[Settings]
    ) -> Tournament:
        """As the organiser, change the settings that are given, for the heats to come."""
        chosen = _changed((await self.get(tournament_id)).settings, settings)
        if name is not None:
            chosen.name = name
        request = pb.UpdateTournamentRequest(tournament_id=tournament_id, settings=chosen)
        return await self._change(self._stub.UpdateTournament, request)

    async def add_entrant(self, tournament_id: str, name: str) -> Tournament:
        """Enter someone who has no device. Their tables play with real cards."""
        request = pb.AddEntrantRequest(tournament_id=tournament_id, name=name)
        return await self._change(self._stub.AddEntrant, request)

    async def remove_entrant(
        self, tournament_id: str, entrant: int, *, erase_name: bool = False
    ) -> Tournament:
        """Take an entrant out of the heats to come. `erase_name` is for someone who has no device."""
        request = pb.RemoveEntrantRequest(tournament_id=tournament_id, entrant=entrant, erase_name=erase_name)
        return await self._change(self._stub.RemoveEntrant, request)

    async def readmit(self, tournament_id: str, entrant: int) -> Tournament:
        """Let an entrant who was removed come back."""
        request = pb.AddEntrantRequest(tournament_id=tournament_id, entrant=entrant)
        return await self._change(self._stub.AddEntrant, request)

    async def set_attendance(self, tournament_id: str, entrant: int, *, present: bool | None) -> Tournament:
        """Say whether an entrant is there. None leaves that to their device again."""
        request = pb.SetAttendanceRequest(
            tournament_id=tournament_id, entrant=entrant, attendance=_ATTENDANCE[present]
        )
        return await self._change(self._stub.SetAttendance, request)

    async def draw_heat(self, tournament_id: str, *, afresh: bool = False) -> Tournament:
        """Seat those who are there in `next_heat`, without starting it. `afresh` drops swaps and marks."""
        request = pb.DrawHeatRequest(tournament_id=tournament_id, afresh=afresh)
        return await self._change(self._stub.DrawHeat, request)

    async def swap(self, tournament_id: str, entrant: int, other: int) -> Tournament:
        """Let two entrants change places in the heat that has been drawn."""
        request = pb.SwapEntrantsRequest(tournament_id=tournament_id, entrant=entrant, other=other)
        return await self._change(self._stub.SwapEntrants, request)

    async def set_real_cards(self, tournament_id: str, table: int, *, real_cards: bool = True) -> Tournament:
        """Say whether a table of the heat that has been drawn plays with real cards, on a score pad."""
        request = pb.SetRealCardsRequest(tournament_id=tournament_id, table=table, real_cards=real_cards)
        return await self._change(self._stub.SetRealCards, request)

    async def start_heat(self, tournament_id: str, heat: int = 0) -> Tournament:
        """Start the next heat, which must be `heat` if that is given. Its games follow within moments."""
        request = pb.StartHeatRequest(tournament_id=tournament_id, heat=heat)
        return await self._change(self._stub.StartHeat, request)

    async def end_table(self, tournament_id: str, heat: int, table: int) -> Tournament:
        """End a table's game now. The totals of its finished rounds are its result."""
        request = pb.EndHeatTableRequest(tournament_id=tournament_id, heat=heat, table=table)
        return await self._change(self._stub.EndHeatTable, request)

    async def set_result(
        self,
        tournament_id: str,
        heat: int,
        table: int,
        totals: Iterable[int],
        *,
        resigned: Iterable[int] = (),
    ) -> Tournament:
        """Enter or correct a table's totals, in the order of its seats. `resigned` has entrants' numbers."""
        request = pb.SetTableResultRequest(
            tournament_id=tournament_id, heat=heat, table=table, totals=totals, resigned=resigned
        )
        return await self._change(self._stub.SetTableResult, request)

    async def adjust_points(self, tournament_id: str, entrant: int, points: int, reason: str) -> Tournament:
        """Give or take points, with a reason that all can see."""
        request = pb.AdjustPointsRequest(
            tournament_id=tournament_id, entrant=entrant, points=points, reason=reason
        )
        return await self._change(self._stub.AdjustPoints, request)

    async def replace_projector_key(self, tournament_id: str) -> Tournament:
        """Make a new `projector_key`. The old one stops working."""
        request = pb.ReplaceProjectorKeyRequest(tournament_id=tournament_id)
        return await self._change(self._stub.ReplaceProjectorKey, request)

    async def end(self, tournament_id: str) -> Tournament:
        """End the tournament now, and with it every table that still plays."""
        return await self._change(
            self._stub.EndTournament, pb.EndTournamentRequest(tournament_id=tournament_id)
        )

    async def take_over(self, tournament_id: str) -> Tournament:
        """As an admin, become the organiser."""
        request = pb.TakeOverTournamentRequest(tournament_id=tournament_id)
        return await self._change(self._stub.TakeOverTournament, request)
