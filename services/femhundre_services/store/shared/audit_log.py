"""The stored entries of the audit log. `runtime/acts.py` writes them."""

from collections.abc import AsyncIterator

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.store.records import Records

POSITION = r"[0-9]{18}[0-9a-f]{32}"


def position_of(entry: AuditEntry) -> str:
    return f"{entry.time.ToMicroseconds():018d}{entry.entry_id}"


class AuditLog(Records[AuditEntry]):
    kind, key, index_key = AuditEntry, "fh:{audit}:entries", "fh:{audit}:order"

    def index_entries(self, record: AuditEntry) -> dict[str, None]:
        return {position_of(record): None}

    async def page(self, count: int, before: str = "") -> list[AuditEntry]:
        """The newest entries before a position."""
        bounds = (f"({before}" if before else "+", "-")
        found = await self.store.call("ZRANGE", self.index_key, *bounds, "BYLEX", "REV", "LIMIT", 0, count)
        return list(filter(None, await self.get_many([position[-32:].decode() for position in found])))

    async def entries(self) -> AsyncIterator[AuditEntry]:
        """Every entry, newest first."""
        before = ""
        while page := await self.page(500, before):
            for entry in page:
                yield entry
            before = position_of(page[-1])
