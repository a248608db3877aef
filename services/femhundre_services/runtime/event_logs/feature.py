"""What is done in the same way for every kind of event log: backup, import, restore and archiving."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError

from femhundre.v1.event_log_pb2 import EventLogEntry, EventLogRecord
from femhundre.v1.export_pb2 import ExportLine
from femhundre_log import LogError
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.event_logs import moving
from femhundre_services.store.event_logs.folded import Folded
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.redis.keys import HEX_ID

_BYTES_ON_A_LINE = 20_000


def _kinds(process: Process) -> dict[str, EventLogs[Any, Any]]:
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

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        record = line.event_log
        reached = record.entries_before + len(record.entries)
        return Progress(record.kind, record.log_id, reached) if reached else None

    async def records(self, export: Export) -> AsyncIterator[EventLogRecord]:
        for name, logs in _kinds(self.process).items():
            try:
                log_ids = await logs.all_ids()
            except ArchiveUnavailable:
                if not export.may_lack_archive:
                    raise
                log_ids = await logs.ids_in_redis()
            for log_id in log_ids:
                try:
                    found = await logs.find(log_id)
                except LogError:
                    export.damaged_logs.append(log_id)
                    continue
                if found.log and (not export.may_lack_archive or _has_lost_text(logs, found.log)):
                    for part in _parts(name, found.log, archived=not found.is_in_redis):
                        yield part

    async def load(self, loading: Import) -> None:
        if not any(loading.spool.records(EventLogRecord)):
            return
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
        logs = _kinds(self.process)[record.kind]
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
            logs = _kinds(self.process)[record.kind]
            if replaced := logs.extended(record.log_id, None, record.entries):
                await logs.change(record.log_id, partial(_outlasting, logs, replaced.state))
        for logs in _kinds(self.process).values():
            await moving.save_scrubbed(logs)


def _outlasting(logs: EventLogs[Any, Any], replaced: object, restored: object) -> Sequence[Any]:
    return () if restored is None else logs.outlasting(restored, replaced)


class EventLogKeeping(Feature):
    service = "game"
    stores = ("event_logs", "event_log_groups")
    backup = EventLogsBackup
    personal = "The archived logs of their score pads and tournaments, which those features download."

    async def start(self) -> Iterable[Loop]:
        if self.store.archive.id:
            with suppress(StoreUnavailable):  # The next start tries again.
                for logs in _kinds(self.process).values():
                    await moving.catch_up_with_archive(logs)
        return ()

    async def archive(self, before: float) -> None:
        for logs in _kinds(self.process).values():
            await moving.move_idle(logs, before)

    async def erase(self, erasing: Erasing) -> bool:
        return any([await moving.save_scrubbed(logs) for logs in _kinds(self.process).values()])
