"""Reads the audit log, for admins, backups and players' downloads."""

from collections.abc import AsyncIterator, Iterable, Mapping

from femhundre.v1.admin_pb2 import ListAuditLogRequest, ListAuditLogResponse, NamedAuditEntry
from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.runtime.acts import NoChanges
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Export, Import
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.audit_log import POSITION, AuditLog, position_of


class AuditBackup(Backup[AuditEntry]):
    kind, name = AuditEntry, "audit_entries"

    @staticmethod
    def fault_in(record: AuditEntry) -> str:
        is_sound = HEX_ID.fullmatch(record.entry_id) and record.act and record.time.seconds > 0
        return "" if is_sound else "an audit entry needs an id, an act and a time"

    async def records(self, export: Export) -> AsyncIterator[AuditEntry]:
        async for entry in AuditLog(self.store).entries():
            yield entry

    async def load_record(self, record: AuditEntry) -> bool:
        def merge(stored: AuditEntry | None) -> AuditEntry:
            if stored is not None:
                stored.unconfirmed &= record.unconfirmed
            return stored or record

        return await AuditLog(self.store).change(record.entry_id, merge) is record

    async def carry_over(self, loading: Import) -> None:
        for entry in loading.replaced_records(AuditEntry):
            await self.load_record(entry)


class Audit(Feature):
    service = "lobby"
    stores = ("fh:{audit}:*",)
    backup = AuditBackup
    personal = "The acts that they did, or that were done to them, by id."

    async def start(self) -> Iterable[Loop]:
        return [self.process.one(NoChanges).keep_expiring]

    async def download(self, player_id: str) -> Mapping[str, object]:
        entries = AuditLog(self.store).entries()
        return {"auditLog": [each async for each in entries if player_id in (each.player_id, each.actor_id)]}

    @rpc(Access.ADMIN, costly=True)
    async def list_audit_log(self, request: ListAuditLogRequest, call: Call) -> ListAuditLogResponse:
        page = Page(request, call, POSITION)
        found, token = page.cut(await AuditLog(self.store).page(page.size + 1, page.after), position_of)
        named = [NamedAuditEntry(entry=entry) for entry in found]
        for feature in self.process.features:
            await feature.name_subjects(named)
        return ListAuditLogResponse(entries=named, next_page_token=token)
