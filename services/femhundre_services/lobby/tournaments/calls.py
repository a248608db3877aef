"""The calls that make and change tournaments."""

import secrets
from contextlib import suppress
from copy import copy
from typing import Protocol

from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1.audit_pb2 import ACT_TAKE_OVER_TOURNAMENT, AuditEntry
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, ErrorReason
from femhundre_services.lobby.limits import count_new_game
from femhundre_services.lobby.tournaments import decider
from femhundre_services.lobby.tournaments.logs import TournamentLog, TournamentLogs, not_found, taking_part
from femhundre_services.lobby.tournaments.reading import TournamentReads
from femhundre_services.lobby.tournaments.runner import Runner
from femhundre_services.lobby.tournaments.setting_up import checked_settings
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id, checked_name, checked_player_name
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.redis.keys import INBOX_CHANNEL

MOST_UNFINISHED = 20
_ENTRIES_AN_HOUR, _DRAWS_AN_HOUR, _CHANGES_AN_HOUR = 100, 200, 5000
_LONGEST_REASON = 200


class _Request(Protocol):
    tournament_id: str
    request_id: str


class TournamentCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._logs, self._runner = process.event_logs(TournamentLogs), process.one(Runner)
        self._shown = process.one(TournamentReads).shown

    async def _read(self, request: _Request) -> TournamentLog:
        return await self._logs.existing(checked_id(request.tournament_id, "tournament_id"))

    async def _decide(self, request: _Request, call: Call, command: decider.Command) -> TournamentLog:
        log = await self._logs.change(
            checked_id(request.tournament_id, "tournament_id"),
            lambda cup: decider.decide(cup, call.player.player_id, command) if cup else (),
            Receipt.of(call, request).stored,
        )
        if log is None:
            raise not_found()
        return log

    async def _organise(
        self, request: _Request, call: Call, command: decider.OrganiserCommand, *, tend: bool = False
    ) -> pb.Tournament:
        """With `tend`, the tables' games and pads follow before the answer, and not a moment after it."""
        await HourlyLimit(self.store, "changes to tournaments", _CHANGES_AN_HOUR).spend(call.player_id)
        log = await self._decide(request, call, command)
        if tend:
            with suppress(StoreUnavailable):  # The runner does it in any case.
                await self._runner.tend_tables(log)
        return await self._shown(log.id, call.player_id)

    async def _seat(
        self, request: _Request, call: Call, *, start: bool, heat: int = 0, afresh: bool = False
    ) -> pb.Tournament:
        log = await self._read(request)
        if not log.has(Receipt.of(call, request).stored):
            decider.check_organiser(log.state, call.player_id)
            if not 0 < heat <= len(log.state.heats):
                await HourlyLimit(self.store, "draws", _DRAWS_AN_HOUR).spend(call.player_id)
                command = await self._runner.seating(log, start=start, afresh=afresh)
                await self._decide(request, call, command._replace(heat=heat or command.heat))
        return await self._shown(log.id, call.player_id)

    async def _check_room_for(self, tournament_id: str, player_id: str) -> None:
        own = await self._logs.in_redis_under(taking_part(player_id))
        if len(own) >= MOST_UNFINISHED and tournament_id not in own:
            message = f"End or leave a tournament first: you may be in {MOST_UNFINISHED} at most"
            raise ApiError(ErrorReason.TOO_MANY_TOURNAMENTS, message)

    async def _tell(self, player_id: str) -> None:
        """Their inboxes look for a tournament that they do not follow yet."""
        await self.store.call("PUBLISH", INBOX_CHANNEL, player_id)

    def _checked(self, settings: pb.TournamentSettings) -> pb.TournamentSettings:
        return checked_settings(settings, self.settings.shortest_turn_seconds, clock.now())

    @rpc(Access.PLAYER)
    async def create_tournament(
        self, request: pb.CreateTournamentRequest, call: Call
    ) -> pb.CreateTournamentResponse:
        receipt, settings, organiser = (
            Receipt.of(call, request),
            self._checked(request.settings),
            call.player_id,
        )
        tournament_id, earlier = receipt.secret("tournament"), None
        with suppress(ArchiveUnavailable):  # A new tournament does not need it.
            earlier = await self._logs.read(tournament_id)
        if earlier is None:
            await self._check_room_for(tournament_id, organiser)
            await count_new_game(self.process, organiser)
        created = decider.create(organiser, settings, secrets.token_hex(16))
        await self._logs.change(tournament_id, lambda cup: () if cup else created, receipt.stored)
        await self._tell(organiser)
        return pb.CreateTournamentResponse(tournament=await self._shown(tournament_id, organiser))

    @rpc(Access.PLAYER)
    async def enter_tournament(
        self, request: pb.EnterTournamentRequest, call: Call
    ) -> pb.EnterTournamentResponse:
        await self._check_room_for(request.tournament_id, call.player_id)
        await HourlyLimit(self.store, "entries to tournaments", _ENTRIES_AN_HOUR).spend(call.player_id)
        log = await self._decide(request, call, request)
        await self._tell(call.player_id)
        return pb.EnterTournamentResponse(tournament=await self._shown(log.id, call.player_id))

    @rpc(Access.PLAYER)
    async def withdraw_from_tournament(
        self, request: pb.WithdrawFromTournamentRequest, call: Call
    ) -> pb.WithdrawFromTournamentResponse:
        log = await self._decide(request, call, request)
        return pb.WithdrawFromTournamentResponse(tournament=await self._shown(log.id, call.player_id))

    @rpc(Access.PLAYER)
    async def update_tournament(
        self, request: pb.UpdateTournamentRequest, call: Call
    ) -> pb.UpdateTournamentResponse:
        command = pb.UpdateTournamentRequest(settings=self._checked(request.settings))
        return pb.UpdateTournamentResponse(tournament=await self._organise(request, call, command))

    @rpc(Access.PLAYER)
    async def add_entrant(self, request: pb.AddEntrantRequest, call: Call) -> pb.AddEntrantResponse:
        if request.entrant and request.name:
            raise invalid("name", FIELD_NOT_ALLOWED, "Give a name or an entrant's number, and not both")
        name = "" if request.entrant else checked_player_name(request.name)
        command = pb.AddEntrantRequest(name=name, entrant=request.entrant)
        shown = await self._organise(request, call, command)
        for each in shown.entrants:
            if each.number == request.entrant and each.player_id:
                await self._tell(each.player_id)
        return pb.AddEntrantResponse(tournament=shown)

    @rpc(Access.PLAYER)
    async def remove_entrant(self, request: pb.RemoveEntrantRequest, call: Call) -> pb.RemoveEntrantResponse:
        shown = await self._organise(request, call, request)
        if request.erase_name:
            log = await self._read(request)
            await self._runner.tend_pads(log, log.state.tables())
        return pb.RemoveEntrantResponse(tournament=shown)

    @rpc(Access.PLAYER)
    async def set_attendance(self, request: pb.SetAttendanceRequest, call: Call) -> pb.SetAttendanceResponse:
        return pb.SetAttendanceResponse(tournament=await self._organise(request, call, request))

    @rpc(Access.PLAYER)
    async def draw_heat(self, request: pb.DrawHeatRequest, call: Call) -> pb.DrawHeatResponse:
        return pb.DrawHeatResponse(
            tournament=await self._seat(request, call, start=False, afresh=request.afresh)
        )

    @rpc(Access.PLAYER)
    async def swap_entrants(self, request: pb.SwapEntrantsRequest, call: Call) -> pb.SwapEntrantsResponse:
        return pb.SwapEntrantsResponse(tournament=await self._organise(request, call, request))

    @rpc(Access.PLAYER)
    async def set_real_cards(self, request: pb.SetRealCardsRequest, call: Call) -> pb.SetRealCardsResponse:
        return pb.SetRealCardsResponse(tournament=await self._organise(request, call, request))

    @rpc(Access.PLAYER)
    async def start_heat(self, request: pb.StartHeatRequest, call: Call) -> pb.StartHeatResponse:
        return pb.StartHeatResponse(tournament=await self._seat(request, call, start=True, heat=request.heat))

    @rpc(Access.PLAYER)
    async def end_heat_table(self, request: pb.EndHeatTableRequest, call: Call) -> pb.EndHeatTableResponse:
        return pb.EndHeatTableResponse(tournament=await self._organise(request, call, request, tend=True))

    @rpc(Access.PLAYER)
    async def set_table_result(
        self, request: pb.SetTableResultRequest, call: Call
    ) -> pb.SetTableResultResponse:
        return pb.SetTableResultResponse(tournament=await self._organise(request, call, request))

    @rpc(Access.PLAYER)
    async def adjust_points(self, request: pb.AdjustPointsRequest, call: Call) -> pb.AdjustPointsResponse:
        (command := copy(request)).reason = checked_name(request.reason, "reason", _LONGEST_REASON)
        return pb.AdjustPointsResponse(tournament=await self._organise(request, call, command))

    @rpc(Access.PLAYER)
    async def replace_projector_key(
        self, request: pb.ReplaceProjectorKeyRequest, call: Call
    ) -> pb.ReplaceProjectorKeyResponse:
        command = decider.ReplaceKey(secrets.token_hex(16))
        return pb.ReplaceProjectorKeyResponse(tournament=await self._organise(request, call, command))

    @rpc(Access.PLAYER)
    async def end_tournament(self, request: pb.EndTournamentRequest, call: Call) -> pb.EndTournamentResponse:
        return pb.EndTournamentResponse(tournament=await self._organise(request, call, request, tend=True))

    @rpc(Access.ADMIN)
    async def take_over_tournament(
        self, request: pb.TakeOverTournamentRequest, call: Call
    ) -> pb.TakeOverTournamentResponse:
        admin, log = call.player.player_id, await self._read(request)

        async def take_over() -> bool:
            return (await self._decide(request, call, request)).version > log.version

        if admin != log.state.organiser or log.has(Receipt.of(call, request).stored):
            entry = AuditEntry(act=ACT_TAKE_OVER_TOURNAMENT, player_id=log.state.organiser)
            await audited(self.process, Receipt.of(call, request), entry, take_over)
        await self._tell(admin)
        return pb.TakeOverTournamentResponse(tournament=await self._shown(log.id, admin))
