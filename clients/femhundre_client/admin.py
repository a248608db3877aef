"""What an admin may do."""

from collections.abc import AsyncGenerator
from datetime import date

from femhundre.v1 import admin_pb2 as pb
from femhundre.v1 import read_token_pb2, season_pb2
from femhundre.v1.account_pb2 import Role
from femhundre.v1.erasure_pb2 import Erasure

from .connection import Caller
from .fields import new_request_id


class Admin:
    """`client.admin`. Every call needs an admin's token, and every change goes into the audit log once."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._stub = caller.connection.admin

    def members(
        self, query: str = "", *, admins: bool = False, banned: bool = False, page_size: int = 0
    ) -> AsyncGenerator[pb.Member, None]:
        """The players by name. `query` is part of a name or user name, or an id."""
        request = pb.ListMembersRequest(query=query, admins=admins, banned=banned, page_size=page_size)
        return self._caller.pages(self._stub.ListMembers, request, lambda page: page.members)

    async def rename(self, player_id: str, name: str) -> pb.Member:
        """Change a player's name. Games that have started keep the old one."""
        request = pb.RenameMemberRequest(player_id=player_id, name=name, request_id=new_request_id())
        return (await self._caller.call(self._stub.RenameMember, request)).member

    async def set_role(self, player_id: str, role: Role.ValueType) -> pb.Member:
        """Make a player a `Role.ROLE_ADMIN` or a `Role.ROLE_MEMBER`. You cannot take away your own role."""
        request = pb.SetRoleRequest(player_id=player_id, role=role, request_id=new_request_id())
        return (await self._caller.call(self._stub.SetRole, request)).member

    async def ban(self, player_id: str, reason: str = "") -> pb.Member:
        """Refuse a player's calls, telling them `reason`, and take them off tables and out of the queue.

        The answer's `ban_withdrew_invitation` says whether this ended the invitation that they came by.
        """
        request = pb.BanMemberRequest(player_id=player_id, reason=reason, request_id=new_request_id())
        return (await self._caller.call(self._stub.BanMember, request, waits=True)).member

    async def lift_ban(self, player_id: str) -> pb.Member:
        """Let a banned player back in."""
        request = pb.LiftBanRequest(player_id=player_id, request_id=new_request_id())
        return (await self._caller.call(self._stub.LiftBan, request)).member

    async def set_bot_mark(self, player_id: str, is_bot: bool) -> pb.Member:
        """Mark a player as a program's, or take the mark away."""
        request = pb.SetBotMarkRequest(player_id=player_id, bot_player=is_bot, request_id=new_request_id())
        return (await self._caller.call(self._stub.SetBotMark, request)).member

    async def erase(self, player_id: str) -> Erasure:
        """Erase another player for good, and resign their games. A repeat tells how far that has come."""
        request = pb.EraseMemberRequest(player_id=player_id, request_id=new_request_id())
        return (await self._caller.call(self._stub.EraseMember, request)).erasure

    async def download(self, player_id: str) -> str:
        """All that the server keeps about a player, as the text of one JSON object."""
        return await self._caller.download(
            self._stub.DownloadMember, pb.DownloadMemberRequest(player_id=player_id)
        )

    async def sign_in_link(self, player_id: str, *, hours: int = 0, page_url: str = "") -> pb.SecretLink:
        """A link that signs in one device as the player, by default within 24 hours."""
        request = pb.CreateSignInLinkRequest(
            player_id=player_id, hours=hours, page_url=page_url, request_id=new_request_id()
        )
        return (await self._caller.call(self._stub.CreateSignInLink, request)).link

    async def invite(
        self, *, uses: int = 0, days: int = 0, page_url: str = ""
    ) -> pb.CreateInvitationResponse:
        """Make an invitation and its link, by default for one person and 7 days."""
        request = pb.CreateInvitationRequest(
            uses=uses, days=days, page_url=page_url, request_id=new_request_id()
        )
        return await self._caller.call(self._stub.CreateInvitation, request)

    def invitations(self, *, page_size: int = 0) -> AsyncGenerator[pb.Invitation, None]:
        """Every invitation, newest first."""
        request = pb.ListInvitationsRequest(page_size=page_size)
        return self._caller.pages(self._stub.ListInvitations, request, lambda page: page.invitations)

    async def withdraw_invitation(self, invitation_id: str) -> pb.Invitation:
        """End an invitation. Those who have used it stay members."""
        request = pb.WithdrawInvitationRequest(invitation_id=invitation_id, request_id=new_request_id())
        return (await self._caller.call(self._stub.WithdrawInvitation, request)).invitation

    async def create_read_token(self, name: str) -> read_token_pb2.CreateReadTokenResponse:
        """Make a `token` that reads all games and standings, and changes nothing. It ends with your role."""
        request = read_token_pb2.CreateReadTokenRequest(name=name, request_id=new_request_id())
        return await self._caller.call(self._stub.CreateReadToken, request)

    def read_tokens(self, *, page_size: int = 0) -> AsyncGenerator[read_token_pb2.ReadToken, None]:
        """Every read-only token, newest first and without its secret."""
        request = read_token_pb2.ListReadTokensRequest(page_size=page_size)
        return self._caller.pages(self._stub.ListReadTokens, request, lambda page: page.read_tokens)

    async def withdraw_read_token(self, token_id: str) -> read_token_pb2.ReadToken:
        """End a read-only token, and the streams that it has open."""
        request = read_token_pb2.WithdrawReadTokenRequest(token_id=token_id, request_id=new_request_id())
        return (await self._caller.call(self._stub.WithdrawReadToken, request)).read_token

    async def create_season(
        self,
        name: str,
        first_day: date | str,
        last_day: date | str,
        *,
        time_zone: str = "",
        private_tables: bool = False,
        real_cards: bool = False,
    ) -> season_pb2.Season:
        """Define a season. Both days count in full, by default in Europe/Oslo. Text is as in "2026-08-15"."""
        request = season_pb2.CreateSeasonRequest(
            name=name,
            first_day=str(first_day),
            last_day=str(last_day),
            time_zone=time_zone,
            private_tables=private_tables,
            real_cards=real_cards,
            request_id=new_request_id(),
        )
        return (await self._caller.call(self._stub.CreateSeason, request)).season

    async def update_season(
        self,
        season_id: str,
        *,
        name: str | None = None,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        time_zone: str | None = None,
        private_tables: bool | None = None,
        real_cards: bool | None = None,
    ) -> season_pb2.Season:
        """Change the fields that are given."""
        request = season_pb2.UpdateSeasonRequest(
            season_id=season_id,
            name=name,
            first_day=None if first_day is None else str(first_day),
            last_day=None if last_day is None else str(last_day),
            time_zone=time_zone,
            private_tables=private_tables,
            real_cards=real_cards,
            request_id=new_request_id(),
        )
        return (await self._caller.call(self._stub.UpdateSeason, request)).season

    async def delete_season(self, season_id: str) -> None:
        """Delete a season and its standings. The games stay."""
        request = season_pb2.DeleteSeasonRequest(season_id=season_id, request_id=new_request_id())
        await self._caller.call(self._stub.DeleteSeason, request)

    async def abandon(self, game_id: str) -> int:
        """End a game with no winner, and return its last version."""
        request = pb.AbandonGameRequest(game_id=game_id, request_id=new_request_id())
        return (await self._caller.call(self._stub.AbandonGame, request, waits=True)).version

    async def status(self) -> pb.GetStatusResponse:
        """How the services and the store are doing."""
        return await self._caller.call(self._stub.GetStatus, pb.GetStatusRequest(), waits=True)

    def audit_log(self, *, page_size: int = 0) -> AsyncGenerator[pb.NamedAuditEntry, None]:
        """What admins and operators have done, newest first."""
        request = pb.ListAuditLogRequest(page_size=page_size)
        return self._caller.pages(self._stub.ListAuditLog, request, lambda page: page.entries)
