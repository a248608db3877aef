"""The calls that read and watch tournaments."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from femhundre.v1 import tournament_pb2 as pb
from femhundre_log.table.schedule import set_time
from femhundre_services.lobby.tournaments import views
from femhundre_services.lobby.tournaments.following import Following
from femhundre_services.lobby.tournaments.logs import (
    PUBLIC,
    UNFINISHED,
    TournamentLogs,
    not_found,
    projected_by,
)
from femhundre_services.lobby.tournaments.spreadsheet import standings_csv
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access, not_admin
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.privacy import may_learn_of_all
from femhundre_services.store import clock
from femhundre_services.store.event_logs.folded import POSITION, id_at


def _stamped(shown: pb.Tournament) -> pb.Tournament:
    set_time(shown.server_time, clock.now())
    return shown


class TournamentReads(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._logs, self._following = process.event_logs(TournamentLogs), process.one(Following)

    async def shown(self, tournament_id: str, viewer: str, *, whole: bool = False) -> pb.Tournament:
        if (snapshot := await self._following.of(tournament_id).current()) is None:
            raise not_found()
        return _stamped(snapshot.view(viewer, whole=whole))

    @rpc(Access.READER, costly=True)
    async def get_tournament(self, request: pb.GetTournamentRequest, call: Call) -> pb.GetTournamentResponse:
        log = await self._logs.existing(checked_id(request.tournament_id, "tournament_id"))
        if call.player_id in log.state.numbers:
            self._following.presence.note_call(log.id, call.player_id)
        return pb.GetTournamentResponse(tournament=await self.shown(log.id, call.player_id, whole=True))

    @rpc(Access.READER, costly=True)
    async def download_tournament(
        self, request: pb.DownloadTournamentRequest, call: Call
    ) -> pb.DownloadTournamentResponse:
        shown = await self.shown(checked_id(request.tournament_id, "tournament_id"), "", whole=True)
        return pb.DownloadTournamentResponse(csv=standings_csv(shown, request))

    @rpc(Access.READER, costly=True)
    async def list_tournaments(
        self, request: pb.ListTournamentsRequest, call: Call
    ) -> pb.ListTournamentsResponse:
        if request.include_private and not may_learn_of_all(call):
            raise not_admin()
        group = call.player.player_id if request.mine else UNFINISHED if request.include_private else PUBLIC
        page = Page(request, call, POSITION, group)
        positions, token = page.cut(await self._logs.listed(group, page.size + 1, page.after), str)
        logs = [log for each in positions if (log := await self._logs.read(id_at(each)))]
        names = await self.process.players.names([log.state.organiser for log in logs])
        listed = (views.listed(log, name, call.player_id) for log, name in zip(logs, names, strict=True))
        return pb.ListTournamentsResponse(tournaments=map(_stamped, listed), next_page_token=token)

    @rpc(Access.READER)
    async def watch_tournament(
        self, request: pb.WatchTournamentRequest, call: Call[pb.WatchTournamentResponse]
    ) -> None:
        def view(snapshot: views.Snapshot) -> pb.Tournament:
            return snapshot.view(call.player_id, whole=request.whole)

        log = await self._logs.existing(checked_id(request.tournament_id, "tournament_id"))
        await self._watch(log.id, call.player_id, view, call, pb.WatchTournamentResponse)

    @rpc(Access.SIGN_IN)
    async def watch_projector(
        self, request: pb.WatchProjectorRequest, call: Call[pb.WatchProjectorResponse]
    ) -> None:
        def view(snapshot: views.Snapshot) -> pb.Tournament:
            if snapshot.log.state.projector_key != request.key:
                raise not_found()
            return snapshot.projected()

        if not (found := await self._logs.listed(projected_by(checked_id(request.key, "key")), 1)):
            raise not_found()
        await self._watch(id_at(found[0]), "", view, call, pb.WatchProjectorResponse)

    async def _watch(
        self,
        tournament_id: str,
        viewer: str,
        view: Callable[[views.Snapshot], pb.Tournament],
        call: Call,
        response: type[pb.WatchTournamentResponse | pb.WatchProjectorResponse],
    ) -> None:
        followed, changed, sent = self._following.of(tournament_id), asyncio.Event(), None
        with followed.listening(viewer, changed.set):
            await followed.current()
            while snapshot := followed.latest:
                await call.send(response(tournament=None if snapshot is sent else _stamped(view(snapshot))))
                sent = snapshot
                with suppress(TimeoutError):
                    async with asyncio.timeout(self.settings.heartbeat):
                        while followed.latest is sent:
                            changed.clear()
                            await changed.wait()
        raise not_found()
