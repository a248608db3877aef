"""The calls by which an admin makes, lists and withdraws invitations, and their part in a backup."""

import re
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from datetime import timedelta

from femhundre.v1 import admin_pb2 as pb
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import InvitationRecord, PlayerRecord
from femhundre_services.accounts.changing import AccountPart
from femhundre_services.accounts.invitations.grants import Grants, issuer_of
from femhundre_services.accounts.invitations.records import (
    Invitation,
    InvitationRecords,
    invitation_id_of,
    withdrawn,
)
from femhundre_services.accounts.links import page_address, secret_link
from femhundre_services.accounts.requests import within
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store import clock
from femhundre_services.store.shared.players import INVITATION_USES, hash_token

_MOST_DAYS, _MOST_USES = 3650, 100_000


def _position_of(record: InvitationRecord) -> str:
    return f"{record.time.ToMicroseconds():018d}{record.invitation_id}"


def _shown(invitation: Invitation) -> pb.Invitation:
    record = invitation.record
    return pb.Invitation(
        invitation_id=record.invitation_id,
        state=pb.InvitationState.Value(f"INVITATION_STATE_{invitation.status.upper().replace(' ', '_')}"),
        uses=record.uses,
        used=invitation.used,
        time=record.time,
        expires=record.expires,
    )


class InvitationsBackup(Backup[InvitationRecord]):
    kind, name = InvitationRecord, "invitations"

    @staticmethod
    def fault_in(record: InvitationRecord) -> str:
        has_id = record.invitation_id and record.code_hash.startswith(record.invitation_id)
        is_sound = has_id and re.fullmatch("[0-9a-f]{64}", record.code_hash)
        return "" if is_sound else "an invitation needs the hash of its code, and an id that begins it"

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        return (
            Progress("invitations", line.invitation.invitation_id, 1) if line.HasField("invitation") else None
        )

    async def records(self, export: Export) -> AsyncIterator[InvitationRecord]:
        for record in sorted(await InvitationRecords(self.store).all(), key=_position_of):
            yield record

    async def load_record(self, record: InvitationRecord) -> bool:
        """One that is withdrawn in either place stays so."""

        def merge(stored: InvitationRecord | None) -> InvitationRecord | None:
            return withdrawn(stored) if stored and record.withdrawn else stored or record

        return await InvitationRecords(self.store).change(record.invitation_id, merge) is record

    async def carry_over(self, loading: Import) -> None:
        """Those that had ended stay so, also if the backup lacks them, so that no later one opens them."""
        came_by = {
            each.player_id: each.account.invitation_id for each in loading.replaced_records(PlayerRecord)
        }
        uses = Counter(came_by.values())
        for record in loading.replaced_records(InvitationRecord):
            found = await InvitationRecords(self.store).find(record.invitation_id)
            # Its uses are counted from the players, and those who came after the backup are gone.
            record.withdrawn |= (found.used if found else 0) < record.uses <= uses[record.invitation_id]
            if record.withdrawn:
                await self.load_record(record)


class Invitations(AccountPart, Feature):
    stores = (InvitationRecords.key, INVITATION_USES)
    backup = InvitationsBackup
    personal = "The id of the admin who made each."

    async def download(self, player_id: str) -> Mapping[str, object]:
        made = (
            each for each in await InvitationRecords(self.store).all() if each.issuer.player_id == player_id
        )
        return {"invitations": sorted(made, key=_position_of)}

    async def _find(self, invitation_id: str) -> Invitation:
        if not checked_length(invitation_id, "invitation_id"):
            raise invalid("invitation_id", FIELD_REQUIRED, "the invitation's id may not be empty")
        if (found := await InvitationRecords(self.store).find(invitation_id)) is None:
            raise ApiError(ErrorReason.INVITATION_INVALID, "no invitation has that id: see the list of them")
        return found

    @rpc(Access.ADMIN)
    async def create_invitation(
        self, request: pb.CreateInvitationRequest, call: Call
    ) -> pb.CreateInvitationResponse:
        """Only the code's hash is kept. A retry gets the same code, and so the same link."""
        code = (receipt := Receipt.of(call, request)).secret("invitation")
        record = InvitationRecord(
            invitation_id=invitation_id_of(code),
            code_hash=hash_token(code),
            uses=within("uses", request.uses, _MOST_USES, 1),
            issuer=issuer_of(await self.acting_admin(call)),
        )
        record.time.FromDatetime(clock.moment())
        record.expires.FromDatetime(clock.moment() + timedelta(within("days", request.days, _MOST_DAYS, 7)))
        page = await page_address(request.page_url, self.process)

        async def create() -> bool:
            stored = await InvitationRecords(self.store).change(
                record.invitation_id, lambda old: old or record
            )
            if stored and stored.code_hash != record.code_hash:
                raise ApiError(
                    ErrorReason.INVITATION_INVALID, "Another invitation happens to have the same id"
                )
            return True

        entry = AuditEntry(act=Act.ACT_CREATE_INVITATION, invitation_id=record.invitation_id)
        await audited(self.process, receipt, entry, create)
        made = _shown(await self._find(record.invitation_id))
        return pb.CreateInvitationResponse(
            invitation=made, link=secret_link(f"{page}/invite/{code}", made.expires)
        )

    @rpc(Access.ADMIN)
    async def list_invitations(
        self, request: pb.ListInvitationsRequest, call: Call
    ) -> pb.ListInvitationsResponse:
        page, records = Page(request, call, r"[0-9]{18}[0-9a-f]{1,64}"), InvitationRecords(self.store)
        earlier = (each for each in await records.all() if not page.after or _position_of(each) < page.after)
        found, token = page.cut(sorted(earlier, key=_position_of, reverse=True), _position_of)
        grants = Grants(self.store)
        shown = [_shown(await records.judge(record, grants)) for record in found]
        return pb.ListInvitationsResponse(invitations=shown, next_page_token=token)

    @rpc(Access.ADMIN)
    async def withdraw_invitation(
        self, request: pb.WithdrawInvitationRequest, call: Call
    ) -> pb.WithdrawInvitationResponse:
        before = await self._find(request.invitation_id)

        async def withdraw() -> bool:
            await InvitationRecords(self.store).change(request.invitation_id, withdrawn)
            return not before.record.withdrawn

        entry = AuditEntry(act=Act.ACT_WITHDRAW_INVITATION, invitation_id=request.invitation_id)
        await audited(self.process, Receipt.of(call, request), entry, withdraw)
        return pb.WithdrawInvitationResponse(invitation=_shown(await self._find(request.invitation_id)))
