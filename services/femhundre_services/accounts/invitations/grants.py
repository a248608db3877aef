"""Whether the maker of a sign-in link or an invitation still stands behind it.

It is judged at each use, from the maker's record. So the one write that ends an admin's term ends all that
they have granted, and a later term does not bring it back.
"""

from typing import NamedTuple

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.log_pb2 import InvitationRecord, IssuerRecord, PlayerRecord
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.devices import is_unexpired
from femhundre_services.store.shared.players import Players, is_in_term


def issuer_of(admin: PlayerRecord) -> IssuerRecord:
    """What a link, an invitation or a read-only token keeps of its maker. An operator's is empty."""
    return IssuerRecord(player_id=admin.player_id, admin_term=admin.account.admin_term)


class Backing(NamedTuple):
    admin: PlayerRecord | None
    """None for an operator. Save a use only if this record is unchanged."""


class Grants:
    """Make one for each request: it reads the audit log at most once, and only for a grant of format 2."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._players = Players(store)
        self._entries: list[AuditEntry] | None = None

    async def behind_link(self, player: PlayerRecord) -> Backing | None:
        """None unless the player has a link from an admin or an operator that works."""
        link = player.account.link
        if not is_unexpired(link):
            return None
        if link.HasField("issuer"):
            return await self._behind(link.issuer)
        entries, backing = await self._audit_log(), None
        for index, entry in enumerate(entries):
            if entry.act == Act.ACT_CREATE_LINK and entry.player_id == player.player_id:
                backing = await self._behind_entry(entry, entries[:index])
                # After an unconfirmed act, the stored link may be the one before it.
                if backing is None or not entry.unconfirmed:
                    break
        return backing

    async def behind_invitation(self, invitation: InvitationRecord) -> Backing | None:
        if invitation.HasField("issuer"):
            return await self._behind(invitation.issuer)
        entries, wanted = await self._audit_log(), invitation.invitation_id
        for index, entry in enumerate(entries):
            if entry.act == Act.ACT_CREATE_INVITATION and entry.invitation_id == wanted:
                later = entries[:index]
                # In format 2 a ban did not withdraw the invitation.
                banned = await self._players.get_many([e.player_id for e in later if e.act == Act.ACT_BAN])
                if any(player and player.account.invitation_id == wanted for player in banned):
                    return None
                return await self._behind_entry(entry, later)
        return None

    async def _behind(self, issuer: IssuerRecord) -> Backing | None:
        if not issuer.player_id:
            return Backing(None)
        admin = await self._players.get(issuer.player_id)
        return Backing(admin) if is_in_term(admin, issuer) else None

    async def _behind_entry(self, made: AuditEntry, later: list[AuditEntry]) -> Backing | None:
        """Format 2 did not number terms, so only the later entries show one that ended and began again."""
        for entry in later:
            ends_term = entry.act == Act.ACT_BAN or (
                entry.act == Act.ACT_SET_ROLE and entry.role != ROLE_ADMIN
            )
            if ends_term and entry.player_id == made.actor_id:
                return None
        return await self._behind(IssuerRecord(player_id=made.actor_id))

    async def _audit_log(self) -> list[AuditEntry]:
        """Newest first."""
        if self._entries is None:
            self._entries = [entry async for entry in AuditLog(self._store).entries()]
        return self._entries
