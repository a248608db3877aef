"""The admin API. It works across the services' data, so it lies above them. The lobby's replicas serve it."""

from femhundre.v1 import admin_pb2 as pb
from femhundre.v1 import season_pb2
from femhundre_services.accounts.members import listing as members
from femhundre_services.accounts.members.feature import Club
from femhundre_services.game.search import checked_query
from femhundre_services.operations.status.reading import read_status, shown_status
from femhundre_services.runtime.actors import Repeatable, actor_of
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import Handler, Rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.store.shared import audit_log
from femhundre_services.store.shared.audit_log import Actor, AuditLog


def _invitation_position(invitation: pb.Invitation) -> str:
    return f"{invitation.time.ToMicroseconds():018d}{invitation.invitation_id}"


class AdminCalls:
    def __init__(self, process: Process) -> None:
        self._store, self._settings = process.store, process.settings
        self._identities = process.identities

    def _club(self, call: Call, request: Repeatable | None = None) -> Club:
        actor = Actor(call.player.player_id) if request is None else actor_of(call, request)
        return Club(self._store, self._settings, actor, self._identities.note)

    async def list_members(self, request: pb.ListMembersRequest, call: Call) -> pb.ListMembersResponse:
        query, admins, banned = checked_query(request.query), request.admins, request.banned
        page = Page(request, self._settings, members.POSITION, f"{admins} {banned} {query}")
        found = await members.find_members(
            self._store, query, admins=admins, banned=banned, after=page.after, count=page.size + 1
        )
        token = page.token_after(found[page.size - 1][0]) if len(found) > page.size else ""
        return pb.ListMembersResponse(members=[each for _, each in found[: page.size]], next_page_token=token)

    async def rename_member(self, request: pb.RenameMemberRequest, call: Call) -> pb.RenameMemberResponse:
        member = await self._club(call, request).rename(request.player_id, request.name)
        return pb.RenameMemberResponse(member=member)

    async def set_role(self, request: pb.SetRoleRequest, call: Call) -> pb.SetRoleResponse:
        member = await self._club(call, request).set_role(request.player_id, request.role)
        return pb.SetRoleResponse(member=member)

    async def ban_member(self, request: pb.BanMemberRequest, call: Call) -> pb.BanMemberResponse:
        member = await self._club(call, request).ban(request.player_id, request.reason)
        return pb.BanMemberResponse(member=member)

    async def lift_ban(self, request: pb.LiftBanRequest, call: Call) -> pb.LiftBanResponse:
        return pb.LiftBanResponse(member=await self._club(call, request).lift_ban(request.player_id))

    async def set_bot_mark(self, request: pb.SetBotMarkRequest, call: Call) -> pb.SetBotMarkResponse:
        member = await self._club(call, request).set_bot_mark(request.player_id, request.bot_player)
        return pb.SetBotMarkResponse(member=member)

    async def erase_member(self, request: pb.EraseMemberRequest, call: Call) -> pb.EraseMemberResponse:
        return pb.EraseMemberResponse(erasure=await self._club(call, request).erase(request.player_id))

    async def download_member(
        self, request: pb.DownloadMemberRequest, call: Call[pb.DownloadMemberResponse]
    ) -> None:
        async for text in self._club(call).download_in_pieces(request.player_id):
            await call.send(pb.DownloadMemberResponse(text=text))

    async def create_sign_in_link(
        self, request: pb.CreateSignInLinkRequest, call: Call
    ) -> pb.CreateSignInLinkResponse:
        club = self._club(call, request)
        link = await club.sign_in_link(request.player_id, hours=request.hours, page_url=request.page_url)
        return pb.CreateSignInLinkResponse(link=link)

    async def create_invitation(
        self, request: pb.CreateInvitationRequest, call: Call
    ) -> pb.CreateInvitationResponse:
        club = self._club(call, request)
        return await club.invite(uses=request.uses, days=request.days, page_url=request.page_url)

    async def list_invitations(
        self, request: pb.ListInvitationsRequest, call: Call
    ) -> pb.ListInvitationsResponse:
        page = Page(request, self._settings, r"[0-9]{18}[0-9a-f]{1,64}")
        found = [each async for each in self._club(call).invitations()]
        found = [each for each in found if not page.after or _invitation_position(each) < page.after]
        found.sort(key=_invitation_position, reverse=True)
        token = page.token_after(_invitation_position(found[page.size - 1])) if len(found) > page.size else ""
        return pb.ListInvitationsResponse(invitations=found[: page.size], next_page_token=token)

    async def withdraw_invitation(
        self, request: pb.WithdrawInvitationRequest, call: Call
    ) -> pb.WithdrawInvitationResponse:
        invitation = await self._club(call, request).withdraw_invitation(request.invitation_id)
        return pb.WithdrawInvitationResponse(invitation=invitation)

    async def create_season(
        self, request: season_pb2.CreateSeasonRequest, call: Call
    ) -> season_pb2.CreateSeasonResponse:
        season = await self._club(call, request).create_season(
            request.name,
            request.first_day,
            request.last_day,
            time_zone=request.time_zone,
            private_tables=request.private_tables,
        )
        return season_pb2.CreateSeasonResponse(season=season)

    async def update_season(
        self, request: season_pb2.UpdateSeasonRequest, call: Call
    ) -> season_pb2.UpdateSeasonResponse:
        changes = {field.name: value for field, value in request.ListFields() if field.has_presence}
        season = await self._club(call, request).update_season(request.season_id, **changes)
        return season_pb2.UpdateSeasonResponse(season=season)

    async def delete_season(
        self, request: season_pb2.DeleteSeasonRequest, call: Call
    ) -> season_pb2.DeleteSeasonResponse:
        await self._club(call, request).delete_season(request.season_id)
        return season_pb2.DeleteSeasonResponse()

    async def abandon_game(self, request: pb.AbandonGameRequest, call: Call) -> pb.AbandonGameResponse:
        return pb.AbandonGameResponse(version=await self._club(call, request).abandon(request.game_id))

    async def get_status(self, request: pb.GetStatusRequest, call: Call) -> pb.GetStatusResponse:
        return shown_status(await read_status(self._store))

    async def list_audit_log(self, request: pb.ListAuditLogRequest, call: Call) -> pb.ListAuditLogResponse:
        page = Page(request, self._settings, audit_log.POSITION)
        found = await AuditLog(self._store).page(page.size + 1, page.after)
        token = (
            page.token_after(audit_log.position_of(found[page.size - 1])) if len(found) > page.size else ""
        )
        entries = await self._club(call).named(found[: page.size])
        return pb.ListAuditLogResponse(entries=entries, next_page_token=token)


def handlers(process: Process) -> list[Handler]:
    calls, admin = AdminCalls(process), Access.ADMIN
    return [
        Rpc(pb.ListMembersRequest, pb.ListMembersResponse, admin).unary(calls.list_members),
        Rpc(pb.RenameMemberRequest, pb.RenameMemberResponse, admin).unary(calls.rename_member),
        Rpc(pb.SetRoleRequest, pb.SetRoleResponse, admin).unary(calls.set_role),
        Rpc(pb.BanMemberRequest, pb.BanMemberResponse, admin).unary(calls.ban_member),
        Rpc(pb.LiftBanRequest, pb.LiftBanResponse, admin).unary(calls.lift_ban),
        Rpc(pb.SetBotMarkRequest, pb.SetBotMarkResponse, admin).unary(calls.set_bot_mark),
        Rpc(pb.EraseMemberRequest, pb.EraseMemberResponse, admin).unary(calls.erase_member),
        Rpc(pb.DownloadMemberRequest, pb.DownloadMemberResponse, admin).stream(calls.download_member),
        Rpc(pb.CreateSignInLinkRequest, pb.CreateSignInLinkResponse, admin).unary(calls.create_sign_in_link),
        Rpc(pb.CreateInvitationRequest, pb.CreateInvitationResponse, admin).unary(calls.create_invitation),
        Rpc(pb.ListInvitationsRequest, pb.ListInvitationsResponse, admin).unary(calls.list_invitations),
        Rpc(pb.WithdrawInvitationRequest, pb.WithdrawInvitationResponse, admin).unary(
            calls.withdraw_invitation
        ),
        Rpc(season_pb2.CreateSeasonRequest, season_pb2.CreateSeasonResponse, admin).unary(
            calls.create_season
        ),
        Rpc(season_pb2.UpdateSeasonRequest, season_pb2.UpdateSeasonResponse, admin).unary(
            calls.update_season
        ),
        Rpc(season_pb2.DeleteSeasonRequest, season_pb2.DeleteSeasonResponse, admin).unary(
            calls.delete_season
        ),
        Rpc(pb.AbandonGameRequest, pb.AbandonGameResponse, admin).unary(calls.abandon_game),
        Rpc(pb.GetStatusRequest, pb.GetStatusResponse, admin).unary(calls.get_status),
        Rpc(pb.ListAuditLogRequest, pb.ListAuditLogResponse, admin).unary(calls.list_audit_log),
    ]
