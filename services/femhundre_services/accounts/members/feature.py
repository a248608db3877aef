"""The calls by which an admin or an operator finds players and changes them."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from femhundre.v1 import admin_pb2 as pb
from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.challenge_pb2 import FindPlayersRequest, FindPlayersResponse
from femhundre.v1.errors_pb2 import (
    FIELD_BAD_CHARACTER,
    FIELD_MALFORMED,
    FIELD_NOT_ALLOWED,
    FIELD_REQUIRED,
    ErrorReason,
)
from femhundre.v1.log_pb2 import DeviceRecord, PlayerRecord
from femhundre.v1.setup_pb2 import Occupant
from femhundre_services.accounts.changing import AccountPart, Edit
from femhundre_services.accounts.invitations.grants import issuer_of
from femhundre_services.accounts.invitations.records import InvitationRecords
from femhundre_services.accounts.links import new_link, opens, page_address, secret_link
from femhundre_services.accounts.members import listing
from femhundre_services.accounts.members.listing import shown_member
from femhundre_services.accounts.requests import check_not_self, within
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import (
    JOINERS,
    checked_length,
    checked_player_name,
    comparable,
    tidied,
)
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store import clock
from femhundre_services.store.shared.devices import keep_only
from femhundre_services.store.shared.indexes import open_games_of
from femhundre_services.store.shared.player_index import position_of
from femhundre_services.store.shared.players import hash_token, new_token, shown_name
from femhundre_services.store.transaction import Transaction

_LONGEST_REASON, _MOST_HOURS = 200, 720
_NO_LINK_FOR_OPPONENT = (
    "You are in a game with this player, and a link would show their cards. Resign that game or abandon it, "
    "have another admin make the link, or run `femhundre players link` on the server's own machine"
)


class Members(AccountPart, Feature):
    async def upgrade(self) -> None:
        await self.process.players.fill_index()  # Format 2 had no index of names.

    async def _act(
        self,
        call: Call,
        receipt: Receipt,
        entry: AuditEntry,
        edit: Edit,
        before_writing: Callable[[Transaction], Awaitable[object]] | None = None,
    ) -> PlayerRecord:
        """Edit the record of the entry's player, and give it as it then is."""
        before = await self.member(entry.player_id)

        async def guard(writing: Transaction, _: PlayerRecord) -> bool:
            await self.acting_admin(call, writing)
            if before_writing:
                await before_writing(writing)
            return True

        async def act() -> bool:
            record = await self.change(entry.player_id, edit, guard)
            for feature in self.process.features if entry.act == Act.ACT_BAN else ():
                await feature.shut_out(entry.player_id)
            return record.revision != before.revision

        await audited(self.process, receipt, entry, act)
        return await self.member(entry.player_id)

    @rpc(Access.ADMIN, costly=True)
    async def list_members(self, request: pb.ListMembersRequest, call: Call) -> pb.ListMembersResponse:
        page = Page(request, call, listing.POSITION, f"{request.admins} {request.banned} {request.query}")
        found, token = page.cut(await listing.find_members(self.process.players, request, page), position_of)
        return pb.ListMembersResponse(members=map(shown_member, found), next_page_token=token)

    @rpc(Access.PLAYER, costly=True)
    async def find_players(self, request: FindPlayersRequest, call: Call) -> FindPlayersResponse:
        if not comparable(checked_length(request.query, "query", 128)):
            raise invalid("query", FIELD_REQUIRED, "query is blank: give part of a name")
        page, asked = (
            Page(request, call, listing.POSITION, request.query),
            pb.ListMembersRequest(query=request.query),
        )
        is_open = listing.is_open_to(call.player.player_id, request.query)
        found, token = page.cut(
            await listing.find_members(self.process.players, asked, page, is_open), position_of
        )
        shown = (
            Occupant(player_id=r.player_id, name=shown_name(r), bot_player=r.account.bot_player or None)
            for r in found
        )
        return FindPlayersResponse(players=shown, next_page_token=token)

    @rpc(Access.ADMIN)
    async def rename_member(self, request: pb.RenameMemberRequest, call: Call) -> pb.RenameMemberResponse:
        name = checked_player_name(request.name)
        entry = AuditEntry(act=Act.ACT_RENAME, player_id=request.player_id)

        def rename(record: PlayerRecord) -> None:
            if record.name != name:
                record.name, record.account.renamed_by_admin = name, record.revision + 1

        record = await self._act(call, Receipt.of(call, request), entry, rename)
        await self.spread_name(record)
        return pb.RenameMemberResponse(member=shown_member(record))

    @rpc(Access.ADMIN)
    async def set_role(self, request: pb.SetRoleRequest, call: Call) -> pb.SetRoleResponse:
        if (role := request.role) not in (ROLE_MEMBER, ROLE_ADMIN):
            raise invalid("role", FIELD_MALFORMED if role else FIELD_REQUIRED, "role must be member or admin")
        if role != ROLE_ADMIN:
            check_not_self(call, request.player_id, "You cannot take away your own role: ask another admin")

        def edit(record: PlayerRecord) -> None:
            if role != (record.account.role or ROLE_MEMBER):
                record.account.role = role

        entry = AuditEntry(act=Act.ACT_SET_ROLE, player_id=request.player_id, role=role)
        return pb.SetRoleResponse(
            member=shown_member(await self._act(call, Receipt.of(call, request), entry, edit))
        )

    @rpc(Access.ADMIN)
    async def ban_member(self, request: pb.BanMemberRequest, call: Call) -> pb.BanMemberResponse:
        """The same write withdraws the invitation that they came by, if it would let them sign up again."""
        reason, invitations = tidied(request.reason, "reason", _LONGEST_REASON), InvitationRecords(self.store)
        if not all(each.isprintable() or each in JOINERS for each in reason):
            raise invalid("reason", FIELD_BAD_CHARACTER, "a reason may not hold control characters")
        check_not_self(call, request.player_id, "You cannot ban yourself")
        entry = AuditEntry(act=Act.ACT_BAN, player_id=request.player_id)
        came_by = await invitations.find((await self.member(request.player_id)).account.invitation_id)
        if came_by and came_by.status == "open":
            entry.invitation_id = came_by.record.invitation_id

        def edit(record: PlayerRecord) -> None:
            if not record.account.HasField("ban"):
                record.account.ban.time.FromDatetime(clock.moment())
            record.account.ban.reason = reason
            record.account.ban.withdrew_invitation |= bool(entry.invitation_id)

        withdraw = partial(invitations.withdraw_in, entry.invitation_id)
        record = await self._act(call, Receipt.of(call, request), entry, edit, withdraw)
        return pb.BanMemberResponse(member=shown_member(record))

    @rpc(Access.ADMIN)
    async def lift_ban(self, request: pb.LiftBanRequest, call: Call) -> pb.LiftBanResponse:
        def edit(record: PlayerRecord) -> None:
            if record.account.HasField("ban"):
                record.account.ClearField("ban")

        entry = AuditEntry(act=Act.ACT_LIFT_BAN, player_id=request.player_id)
        return pb.LiftBanResponse(
            member=shown_member(await self._act(call, Receipt.of(call, request), entry, edit))
        )

    @rpc(Access.ADMIN)
    async def set_bot_mark(self, request: pb.SetBotMarkRequest, call: Call) -> pb.SetBotMarkResponse:
        def edit(record: PlayerRecord) -> None:
            if request.bot_player != record.account.bot_player:
                record.account.bot_player = request.bot_player

        act = Act.ACT_MARK_BOT if request.bot_player else Act.ACT_UNMARK_BOT
        record = await self._act(
            call, Receipt.of(call, request), AuditEntry(act=act, player_id=request.player_id), edit
        )
        return pb.SetBotMarkResponse(member=shown_member(record))

    @rpc(Access.ADMIN)
    async def create_sign_in_link(
        self, request: pb.CreateSignInLinkRequest, call: Call
    ) -> pb.CreateSignInLinkResponse:
        """An earlier link stops working."""
        lasts, player_id = timedelta(hours=within("hours", request.hours, _MOST_HOURS, 24)), request.player_id
        page, receipt = await page_address(request.page_url, self.process), Receipt.of(call, request)
        code = f"{player_id}-{receipt.secret('link')}"
        link = new_link(code, lasts, issuer_of(await self.acting_admin(call)))

        async def check_not_opponents(_: Transaction | None = None) -> None:
            if call.player_id not in ("", player_id):
                own = await open_games_of(self.store, call.player_id)
                if set(own) & set(await open_games_of(self.store, player_id)):
                    raise invalid("player_id", FIELD_NOT_ALLOWED, _NO_LINK_FOR_OPPONENT)

        if request.validate_only:
            await self.member(player_id)
            await check_not_opponents()
            return pb.CreateSignInLinkResponse()

        def edit(record: PlayerRecord) -> None:
            if record.account.link.code_hash != link.code_hash:  # A retry must not extend the link.
                record.account.link.CopyFrom(link)

        entry = AuditEntry(act=Act.ACT_CREATE_LINK, player_id=player_id)
        stored = (await self._act(call, receipt, entry, edit, check_not_opponents)).account.link
        if not opens(code, stored):
            raise ApiError(ErrorReason.LINK_INVALID, "That link has been used or replaced: make another")
        return pb.CreateSignInLinkResponse(link=secret_link(f"{page}/link/{code}", stored.expires))

    async def issue_token(self, call: Call, player_id: str) -> str:
        """No RPC does this: it is for operators only. Every device is signed out."""
        device = DeviceRecord(token_hash=hash_token(token := new_token()))
        entry = AuditEntry(act=Act.ACT_ISSUE_TOKEN, player_id=player_id)
        await self._act(call, Receipt(), entry, lambda record: keep_only(record, device))
        return token
