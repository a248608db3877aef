"""The stored invitations. A use is counted in the same step as its new player is stored."""

import copy
from datetime import UTC
from typing import Literal, NamedTuple

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import InvitationRecord
from femhundre_services.accounts.invitations.grants import Backing, Grants
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store import clock
from femhundre_services.store.records import Records
from femhundre_services.store.shared.players import INVITATION_USES, Players, hash_token
from femhundre_services.store.transaction import Transaction

_ID_DIGITS = 12


def invitation_id_of(code: str) -> str:
    return hash_token(code)[:_ID_DIGITS]


def withdrawn(record: InvitationRecord | None) -> InvitationRecord | None:
    """Those who have used it stay members."""
    if record := copy.copy(record):
        record.withdrawn = True
    return record


class Invitation(NamedTuple):
    record: InvitationRecord
    used: int
    backing: Backing | None

    @property
    def status(self) -> Literal["open", "withdrawn", "used up", "expired"]:
        if self.record.withdrawn:
            return "withdrawn"
        if self.used >= self.record.uses:
            return "used up"
        if self.record.expires.ToDatetime(UTC) <= clock.moment():
            return "expired"
        return "withdrawn" if self.backing is None else "open"


def problem_with(invitation: Invitation | None) -> str:
    status = invitation.status if invitation else "unknown, or its link is not whole"
    return f"The invitation is {status}: ask whoever sent it, or the club's organiser, for a new one"


class InvitationRecords(Records[InvitationRecord]):
    kind, key = InvitationRecord, "fh:{players}:invitations"

    async def judge(self, record: InvitationRecord, grants: Grants) -> Invitation:
        used = int(await self.store.call("HGET", INVITATION_USES, record.invitation_id) or 0)
        return Invitation(record, used, await grants.behind_invitation(record))

    async def find(self, invitation_id: str) -> Invitation | None:
        record = await self.get(invitation_id)
        return await self.judge(record, Grants(self.store)) if record else None

    async def with_code(self, code: str) -> Invitation | None:
        """The code is too long to guess, so wrong ones are not counted."""
        found = await self.find(invitation_id_of(code))
        return found if found and found.record.code_hash == hash_token(code) else None

    async def use(self, writing: Transaction, code: str) -> str:
        """Make a sign-up depend on an invitation staying open, and give its id."""
        found, invitation_id = await self.with_code(code), invitation_id_of(code)
        if not (found and found.backing and found.status == "open"):
            raise ApiError(ErrorReason.INVITATION_INVALID, problem_with(found))
        self.hold(writing, invitation_id, found.record)
        writing.expect_below(found.record.uses, None, "HGET", INVITATION_USES, invitation_id)
        if admin := found.backing.admin:
            Players(self.store).hold(writing, admin.player_id, admin)
        return invitation_id

    async def withdraw_in(self, invitation_id: str, writing: Transaction) -> None:
        if record := await self.get(invitation_id):
            self.put(writing, invitation_id, record.SerializeToString(), withdrawn(record))
