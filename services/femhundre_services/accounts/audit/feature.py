"""Reads the audit log, for admins, backups and players' downloads."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice

from femhundre.v1.admin_pb2 import ListAuditLogRequest, ListAuditLogResponse, NamedAuditEntry
from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.runtime.acts import NoChanges
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Counts, Export, Import
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.audit_log import POSITION, AuditLog, position_of

_LOADED_AT_ONCE = 500


class AuditBackup(Backup[AuditEntry]):
    kind, name = AuditEntry, "audit_entries"

    @staticmethod
    def fault_in(record: AuditEntry) -> str:
        is_sound = HEX_ID.fullmatch(record.entry_id) and record.act and record.time.seconds > 0
        return "" if is_sound else "an audit entry needs an id, an act and a time"

    async def records(self, export: Export) -> AsyncIterator[AuditEntry]:
        log, in_redis_only = AuditLog(self.store), False
        try:
            await log.page(1)
        except ArchiveUnavailable:
            if not (in_redis_only := export.may_lack_archive):
                raise
        async for entry in log.entries(in_redis_only=in_redis_only):
            yield entry

    async def load(self, loading: Import) -> None:
        loading.counts.setdefault(self.name, Counts())
        await self._load_all(loading.spool.records(AuditEntry), partial(loading.count, self.name))

    async def _load_all(self, records: Iterator[AuditEntry], on_entry: Callable[[bool], None]) -> None:
        """Confirmed entries go straight to the archive."""
        log = AuditLog(self.store)
        while page := list({entry.entry_id: entry for entry in islice(records, _LOADED_AT_ONCE)}.values()):
            confirmed = []
            for entry, stored in zip(page, await log.get_many([each.entry_id for each in page]), strict=True):
                if stored is None and not entry.unconfirmed:
                    confirmed.append(entry)
                elif stored is None or stored.unconfirmed:
                    await log.change(entry.entry_id, partial(_merged, entry))
                on_entry(stored is None)
            if confirmed:
                await log.put_in_archive(confirmed, were_lost=bool(await log.count_lost()))

    async def carry_over(self, loading: Import) -> None:
        await self._load_all(loading.replaced_records(AuditEntry), lambda is_new: None)


def _merged(loaded: AuditEntry, stored: AuditEntry | None) -> AuditEntry:
    if stored is not None:
        stored.unconfirmed &= loaded.unconfirmed
    return stored or loaded


class Audit(Feature):
    service = "lobby"
    stores = ("fh:{audit}:*", "audit")
    backup = AuditBackup
    personal = "The acts that they did, or that were done to them, by id."

    async def start(self) -> Iterable[Loop]:
        return [self.process.one(NoChanges).keep_expiring]

    async def archive(self, before: float) -> None:
        await AuditLog(self.store).move(before)

    async def download(self, player_id: str) -> Mapping[str, object]:
        return {"auditLog": await AuditLog(self.store).entries_about(player_id)}

    @rpc(Access.ADMIN, costly=True)
    async def list_audit_log(self, request: ListAuditLogRequest, call: Call) -> ListAuditLogResponse:
        page = Page(request, call, POSITION)
        found, token = page.cut(await AuditLog(self.store).page(page.size + 1, page.after), position_of)
        named = [NamedAuditEntry(entry=entry) for entry in found]
        for feature in self.process.features:
            await feature.name_subjects(named)
        return ListAuditLogResponse(entries=named, next_page_token=token)
