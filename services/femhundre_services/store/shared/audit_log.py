"""The stored entries of the audit log. `runtime/acts.py` writes them in Redis, and confirmed ones move on."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import ColumnElement, Connection, select, true, tuple_

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.database import replace_rows, writing
from femhundre_services.store.archive.schema import AUDIT
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.records import Records
from femhundre_services.store.redis.script import Script

POSITION = r"[0-9]{18}[0-9a-f]{32}"
_ARCHIVED = "fh:{audit}:archived"
"""How many entries the archive must have."""
_DROP = Script(__package__, "drop_audit_entries")
_PAGE = 500


def position_of(entry: AuditEntry) -> str:
    return f"{entry.time.ToMicroseconds():018d}{entry.entry_id}"


class AuditLog(Records[AuditEntry]):
    kind, key, index_key = AuditEntry, "fh:{audit}:entries", "fh:{audit}:order"

    def index_entries(self, record: AuditEntry) -> dict[str, None]:
        return {position_of(record): None}

    async def mended(self, ids: Sequence[str], stored: list[bytes | None]) -> list[bytes | None]:
        """An archived entry is confirmed, so it never changes. Admins can act while the archive is down."""
        if absent := [entry_id for entry_id, each in zip(ids, stored, strict=True) if each is None]:
            with suppress(ArchiveUnavailable):
                found = {
                    each.entry_id: each.SerializeToString()
                    for each in await self._archived(AUDIT.c.entry_id.in_(absent))
                }
                return [each or found.get(entry_id) for entry_id, each in zip(ids, stored, strict=True)]
        return stored

    async def _in_redis(self, count: int, before: str) -> list[AuditEntry]:
        bounds = (f"({before}" if before else "+", "-")
        found = await self.store.call("ZRANGE", self.index_key, *bounds, "BYLEX", "REV", "LIMIT", 0, count)
        return list(filter(None, await self.get_many([position[-32:].decode() for position in found])))

    async def _archived(self, wanted: ColumnElement[bool], count: int | None = None) -> list[AuditEntry]:
        if not await self.store.call("EXISTS", _ARCHIVED):
            return []
        query = select(AUDIT.c.value).where(wanted).order_by(AUDIT.c.time.desc(), AUDIT.c.entry_id.desc())
        found = await self.store.archive.run(lambda connection: connection.scalars(query.limit(count)).all())
        return list(map(AuditEntry.FromString, found))

    async def page(self, count: int, before: str = "", *, in_redis_only: bool = False) -> list[AuditEntry]:
        """The newest entries before a position."""
        # An entry is in the archive before it leaves Redis, so Redis is read first.
        found = await self._in_redis(count, before)
        if not in_redis_only:
            earlier = (
                tuple_(AUDIT.c.time, AUDIT.c.entry_id) < (int(before[:18]), before[18:]) if before else true()
            )
            found += await self._archived(earlier, count)
        return _newest_first(found)[:count]

    async def entries(self, *, in_redis_only: bool = False) -> AsyncIterator[AuditEntry]:
        """Every entry, newest first."""
        before = ""
        while page := await self.page(_PAGE, before, in_redis_only=in_redis_only):
            for entry in page:
                yield entry
            before = position_of(page[-1])

    async def entries_about(self, player_id: str) -> list[AuditEntry]:
        """What they did, or what was done to them, newest first."""
        found = [e async for e in self.entries(in_redis_only=True) if player_id in (e.player_id, e.actor_id)]
        found += await self._archived((AUDIT.c.player_id == player_id) | (AUDIT.c.actor_id == player_id))
        return _newest_first(found)

    async def move(self, before: float) -> None:
        """Move the confirmed entries from before a Unix time."""
        position = f"{int(min(max(before, 0), 10**11) * 10**6):018d}"
        while page := await self._in_redis(_PAGE, position):
            if confirmed := [entry for entry in page if not entry.unconfirmed]:
                await self.put_in_archive(confirmed)
            position = position_of(page[-1])

    async def put_in_archive(self, entries: Sequence[AuditEntry], *, were_lost: bool = False) -> None:
        """For confirmed entries. `were_lost` says that they have been there before."""
        new = await write_archive(self.store, partial(_put, entries))
        arguments: list[str | int] = [0 if were_lost else new, *map(position_of, entries)]
        await self.store.run(_DROP, [self.key, self.index_key, _ARCHIVED], arguments, replicated=False)

    async def count_lost(self) -> int:
        """The entries that have left Redis, and that the archive lacks because it is older."""
        if not (moved := int(await self.store.call("GET", _ARCHIVED) or 0)):
            return 0
        return max(moved - await self.store.archive.count(AUDIT), 0)


def _newest_first(entries: Sequence[AuditEntry]) -> list[AuditEntry]:
    return sorted({entry.entry_id: entry for entry in entries}.values(), key=position_of, reverse=True)


def _put(entries: Sequence[AuditEntry], connection: Connection) -> int:
    """Gives how many of them were new there."""
    with writing(connection):
        ids = [entry.entry_id for entry in entries]
        known = set(connection.scalars(select(AUDIT.c.entry_id).where(AUDIT.c.entry_id.in_(ids))))
        rows = [
            {
                "entry_id": entry.entry_id,
                "time": entry.time.ToMicroseconds(),
                "actor_id": entry.actor_id,
                "player_id": entry.player_id,
                "value": entry.SerializeToString(),
            }
            for entry in entries
            if entry.entry_id not in known
        ]
        replace_rows(connection, AUDIT.c.entry_id, (), rows)
    return len(rows)
