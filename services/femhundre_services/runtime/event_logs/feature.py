"""What is done in the same way for every kind of event log: backup, import, restore and archiving."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError

from femhundre.v1.event_log_pb2 import EventLogEntry, EventLogRecord
from femhundre.v1.export_pb2 import ExportLine, LeftOutGame
from femhundre_log import LogError
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.process import Process
from femhundre_services.store.archive import event_log_rows as rows
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.event_logs import aside, moving
from femhundre_services.store.event_logs.folded import Folded
from femhundre_services.store.event_logs.logs import EventLogs, Found
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.left_out import record_mended
from femhundre_services.store.shared.set_aside import make_way, set_aside_ids

_BYTES_ON_A_LINE = 20_000


def kinds_in(process: Process) -> dict[str, EventLogs[Any, Any]]:
    return {kind.name: process.event_logs(kind) for each in process.features for kind in each.event_logs}


def _has_lost_text(logs: EventLogs[Any, Any], log: Folded[Any, Any]) -> bool:
    """A restore's copy of the accounts is read into memory, and needs only these logs."""
    return any(logs.removes_text(event) for _, event in log.events)


def _parts(kind: str, log: Folded[Any, Any], *, archived: bool) -> Iterator[EventLogRecord]:
    """A backup's lines have a greatest length."""
    part, size = EventLogRecord(kind=kind, log_id=log.id, archived=archived), 0
    for number, entry in enumerate(log.stored):
        if size > _BYTES_ON_A_LINE:
            yield part
            part, size = EventLogRecord(kind=kind, log_id=log.id, archived=archived, entries_before=number), 0
        part.entries.append(EventLogEntry.FromString(entry))
        size += len(entry)
    yield part


def _joined(parts: Iterable[EventLogRecord]) -> Iterator[EventLogRecord]:
    whole = None
    for part in parts:
        if whole and (whole.log_id, len(whole.entries)) == (part.log_id, part.entries_before):
            whole.entries.extend(part.entries)
        else:
            yield from [whole] if whole else ()
            whole = part
    yield from [whole] if whole else ()


class _Diverged(Exception):
    pass


def _lacking(record: EventLogRecord, log: Folded[Any, Any] | None) -> Sequence[EventLogEntry]:
    """Events are not compared, since either copy may have been scrubbed."""
    for ours, theirs in zip(log.entries() if log else (), record.entries, strict=False):
        if (ours.time, ours.request) != (theirs.time, theirs.request):
            raise _Diverged
    return record.entries[log.version if log else 0 :]


class EventLogsBackup(Backup[EventLogRecord]):
    kind = EventLogRecord

    @staticmethod
    def fault_in(record: EventLogRecord) -> str:
        is_sound = record.kind.isalpha() and HEX_ID.fullmatch(record.log_id) and record.entries
        return "" if is_sound else "a pad's or a tournament's log needs a kind, an id and entries"

    @classmethod
    def counted_as(cls, record: EventLogRecord) -> str:
        return "" if record.entries_before else record.kind

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        record = line.event_log
        reached = record.entries_before + len(record.entries)
        return Progress(record.kind, record.log_id, reached) if reached else None

    async def lines(self, export: Export) -> AsyncIterator[str]:
        for name, logs in kinds_in(self.process).items():
            # Redis is read first, so a log that moves meanwhile is not missed.
            in_redis, archived = await logs.ids_in_redis(), await self._archived_versions(logs, export)
            for log_id in sorted({*in_redis, *archived}):
                try:
                    found = await logs.find(log_id)
                    if (found.log.version if found.log else 0) < archived.get(log_id, 0):
                        found = Found(await logs.archived(log_id))  # Redis is older than the archive.
                except LogError as error:
                    export.left_out.add(log_id)
                    export.on_game(OperatorError(str(error)))
                    yield export.line(LeftOutGame(game_id=log_id))
                    continue
                if found.log and (not export.may_lack_archive or _has_lost_text(logs, found.log)):
                    for part in _parts(name, found.log, archived=not found.is_in_redis):
                        yield export.line(part)

    async def _archived_versions(self, logs: EventLogs[Any, Any], export: Export) -> dict[str, int]:
        try:
            if await is_bound(self.store):
                return await self.store.archive.run(partial(rows.versions, kind=logs.name), SCAN_SECONDS)
        except ArchiveUnavailable:
            if not export.may_lack_archive and await logs.has_archived():
                raise
        return {}

    async def load(self, loading: Import) -> None:
        if any(loading.spool.records(EventLogRecord)):
            await self._load_all(loading)
        # The list of what is set aside is the games', and their import knows nothing of these logs.
        for log_id in await set_aside_ids(self.store):
            for logs in kinds_in(self.process).values():
                with suppress(LogError):
                    if (await logs.find(log_id)).log:
                        await make_way(self.store, log_id)
                        await record_mended(self.store, log_id)

    async def _load_all(self, loading: Import) -> None:
        fills_archive = bool(await moving.count_lost(self.store))
        for record in _joined(loading.spool.records(EventLogRecord)):
            problem = f"{record.log_id} among the {record.kind}: its log"
            try:
                loading.count(record.kind, await self._load(record, loading, fills_archive))
            except _Diverged:
                loading.count(record.kind, False, f"{problem} has gone another way in this store")
            except (LogError, DecodeError, LookupError, ValueError):
                loading.count(record.kind, False, f"{problem} cannot be read")
        await moving.count_imported(self.store)

    async def _load(self, record: EventLogRecord, loading: Import, fills_archive: bool) -> bool:
        """An archived log goes straight back to the archive, so that history never passes through Redis."""
        if record.entries_before:
            raise LogError("a part of it is missing")
        logs = kinds_in(self.process)[record.kind]
        found = await logs.find(record.log_id)
        if not (lacking := _lacking(record, found.log)):
            if found.log:  # An archive that is older than Redis may lack what follows from it.
                await logs.derive(found.log.state)
            return False
        if is_history := record.archived and not found.is_in_redis:
            log = logs.extended(record.log_id, found.log, lacking)
        else:
            log = await logs.append(record.log_id, partial(_lacking, record))
        if log and (is_history or fills_archive):
            await moving.put_in_archive(logs, log)
        if log:
            await logs.derive(log.state)
            loading.erase_again |= await self.process.players.erased_among([*logs.listed_under(log.state)])
        return True

    async def carry_over(self, loading: Import) -> None:
        for record in _joined(loading.replaced_records(EventLogRecord)):
            logs = kinds_in(self.process)[record.kind]
            if replaced := logs.extended(record.log_id, None, record.entries):
                await logs.change(record.log_id, partial(_outlasting, logs, replaced.state))
        for logs in kinds_in(self.process).values():
            await moving.save_scrubbed(logs)


def _outlasting(logs: EventLogs[Any, Any], replaced: object, restored: object) -> Sequence[Any]:
    return () if restored is None else logs.outlasting(restored, replaced)


class EventLogKeeping(Feature):
    stores = ("event_logs", "event_log_groups")
    backup = EventLogsBackup
    personal = "The archived logs of their score pads and tournaments, which those features download."

    async def start(self) -> Iterable[Loop]:
        if self.store.archive.id:
            with suppress(StoreUnavailable):  # The next start tries again.
                for logs in kinds_in(self.process).values():
                    await moving.catch_up_with_archive(logs)
        return ()

    async def archive(self, before: float) -> None:
        for logs in kinds_in(self.process).values():
            await moving.move_idle(logs, before)

    async def erase(self, erasing: Erasing) -> bool:
        for logs in kinds_in(self.process).values():
            await aside.drop_bytes(logs, erasing.player_ids)
        return any([await moving.save_scrubbed(logs) for logs in kinds_in(self.process).values()])
