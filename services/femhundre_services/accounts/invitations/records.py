"""Invitations to sign up. `PlayerLog.save` counts a use in the same step as it stores the new player."""

import copy
import secrets
from datetime import UTC, timedelta
from typing import Literal, NamedTuple

from femhundre.v1.log_pb2 import InvitationRecord, IssuerRecord
from femhundre_services.accounts.invitations.grants import Backing, Grants
from femhundre_services.store import clock
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.players import INVITATION_USES, INVITATIONS, hash_token

_SAVE = Script(__package__, "save_invitation")
_ID_DIGITS = 12


def invitation_id_of(code: str) -> str:
    return hash_token(code)[:_ID_DIGITS]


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

    def as_withdrawn(self) -> InvitationRecord:
        record = copy.copy(self.record)
        record.withdrawn = True
        return record


class Invitations:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create(
        self, uses: int, lasts: timedelta, code: str = "", issuer: IssuerRecord | None = None
    ) -> tuple[Invitation, str]:
        """The invitation and its code, of which only the hash is kept. With the same code it is made once."""
        code = code or secrets.token_hex(16)
        record = InvitationRecord(
            invitation_id=invitation_id_of(code),
            code_hash=hash_token(code),
            uses=uses,
            issuer=issuer or IssuerRecord(),
        )
        record.time.FromDatetime(clock.moment())
        record.expires.FromDatetime(clock.moment() + lasts)
        await self._save(record, None)
        if (made := await self.by_code(code)) is None:
            raise OperatorError("another invitation happens to have the same id: try again")
        return made, code

    async def withdraw(self, invitation_id: str) -> Invitation | None:
        """None if there is no such invitation. Those who have used it stay members."""
        while (found := await self.by_id(invitation_id)) and not found.record.withdrawn:
            await self._save(found.as_withdrawn(), found.record)
        return found

    async def restore(self, record: InvitationRecord) -> bool:
        """Load one from a backup, and say whether it was new. Withdrawn in either place, it stays so."""
        is_new = await self._save(record, None)
        if record.withdrawn:
            await self.withdraw(record.invitation_id)
        return is_new

    async def by_id(self, invitation_id: str) -> Invitation | None:
        stored = await self._store.call("HGET", INVITATIONS, invitation_id)
        return await self._read(stored, Grants(self._store)) if stored else None

    async def by_code(self, code: str) -> Invitation | None:
        found = await self.by_id(invitation_id_of(code))
        return found if found and found.record.code_hash == hash_token(code) else None

    async def all(self) -> list[Invitation]:
        """Oldest first, whatever their status."""
        grants = Grants(self._store)
        found = [await self._read(stored, grants) for stored in await self._store.call("HVALS", INVITATIONS)]
        return sorted(found, key=lambda invitation: invitation.record.time.ToNanoseconds())

    async def _read(self, stored: bytes, grants: Grants) -> Invitation:
        record = InvitationRecord.FromString(stored)
        used = int(await self._store.call("HGET", INVITATION_USES, record.invitation_id) or 0)
        return Invitation(record, used, await grants.behind_invitation(record))

    async def _save(self, record: InvitationRecord, before: InvitationRecord | None) -> bool:
        arguments: list[str | bytes] = [
            record.invitation_id,
            before.SerializeToString() if before else b"",
            record.SerializeToString(),
        ]
        return bool(await self._store.run(_SAVE, [INVITATIONS], arguments))
