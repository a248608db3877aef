"""Tournaments: heats of games, with seating and standings."""

from femhundre.v1 import tournament_pb2 as pb
from femhundre_services.lobby.tournaments.spreadsheet import standings_csv
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc


class Tournaments(Feature):
    service = "lobby"

    @rpc(Access.PLAYER)
    async def create_tournament(
        self, request: pb.CreateTournamentRequest, call: Call
    ) -> pb.CreateTournamentResponse:
        raise NotImplementedError

    @rpc(Access.READER)
    async def get_tournament(self, request: pb.GetTournamentRequest, call: Call) -> pb.GetTournamentResponse:
        raise NotImplementedError

    @rpc(Access.READER, costly=True)
    async def download_tournament(
        self, request: pb.DownloadTournamentRequest, call: Call
    ) -> pb.DownloadTournamentResponse:
        found = await self.get_tournament(pb.GetTournamentRequest(tournament_id=request.tournament_id), call)
        return pb.DownloadTournamentResponse(csv=standings_csv(found.tournament, request))

    @rpc(Access.READER)
    async def list_tournaments(
        self, request: pb.ListTournamentsRequest, call: Call
    ) -> pb.ListTournamentsResponse:
        raise NotImplementedError

    @rpc(Access.READER)
    async def watch_tournament(
        self, request: pb.WatchTournamentRequest, call: Call[pb.WatchTournamentResponse]
    ) -> None:
        raise NotImplementedError

    @rpc(Access.SIGN_IN)
    async def watch_projector(
        self, request: pb.WatchProjectorRequest, call: Call[pb.WatchProjectorResponse]
    ) -> None:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def enter_tournament(
        self, request: pb.EnterTournamentRequest, call: Call
    ) -> pb.EnterTournamentResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def withdraw_from_tournament(
        self, request: pb.WithdrawFromTournamentRequest, call: Call
    ) -> pb.WithdrawFromTournamentResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def update_tournament(
        self, request: pb.UpdateTournamentRequest, call: Call
    ) -> pb.UpdateTournamentResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def add_entrant(self, request: pb.AddEntrantRequest, call: Call) -> pb.AddEntrantResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def remove_entrant(self, request: pb.RemoveEntrantRequest, call: Call) -> pb.RemoveEntrantResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def set_attendance(self, request: pb.SetAttendanceRequest, call: Call) -> pb.SetAttendanceResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def draw_heat(self, request: pb.DrawHeatRequest, call: Call) -> pb.DrawHeatResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def swap_entrants(self, request: pb.SwapEntrantsRequest, call: Call) -> pb.SwapEntrantsResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def set_real_cards(self, request: pb.SetRealCardsRequest, call: Call) -> pb.SetRealCardsResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def start_heat(self, request: pb.StartHeatRequest, call: Call) -> pb.StartHeatResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def end_heat_table(self, request: pb.EndHeatTableRequest, call: Call) -> pb.EndHeatTableResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def set_table_result(
        self, request: pb.SetTableResultRequest, call: Call
    ) -> pb.SetTableResultResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def adjust_points(self, request: pb.AdjustPointsRequest, call: Call) -> pb.AdjustPointsResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def replace_projector_key(
        self, request: pb.ReplaceProjectorKeyRequest, call: Call
    ) -> pb.ReplaceProjectorKeyResponse:
        raise NotImplementedError

    @rpc(Access.PLAYER)
    async def end_tournament(self, request: pb.EndTournamentRequest, call: Call) -> pb.EndTournamentResponse:
        raise NotImplementedError

    @rpc(Access.ADMIN)
    async def take_over_tournament(
        self, request: pb.TakeOverTournamentRequest, call: Call
    ) -> pb.TakeOverTournamentResponse:
        raise NotImplementedError
