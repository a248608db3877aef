"""Copies the data that a restore is about to replace into a folder, whatever state that data is in."""

import math
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from femhundre_log import LogError
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import verified_parts
from femhundre_services.operations.backup.lines import backup, fault_in
from femhundre_services.operations.local.journal_files import sync
from femhundre_services.runtime.backup import Export
from femhundre_services.runtime.export_file import export_file, export_stream
from femhundre_services.runtime.process import Process
from femhundre_services.store.archive import whole
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.database import make_engine, parsed_url
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.replaced import dumped_keys
from femhundre_services.store.shared.mismatch import find_mismatch

BACKUP, ACCOUNTS = "backup.jsonl.gz", "accounts.jsonl.gz"
KEYS, ARCHIVE, REDIS_FILES = "redis-keys.resp", "archive.sqlite", "redis"


async def copy_store(process: Process, folder: Path, notes: list[str]) -> None:
    """The exact bytes, and then what can be read of them in the form that a restore takes."""
    store = process.store
    with export_stream(folder / KEYS, secret=True) as stream:
        async for command in dumped_keys(store):
            stream.write(command)
    await copy_archive(store.archive, folder)
    await copy_accounts(process, folder, notes)
    await _try_backup(process, folder, notes)
    sync_folder(folder)


async def copy_accounts(process: Process, folder: Path, notes: list[str]) -> None:
    """A backup with no games, which can do without the archive. What must last is carried over from it."""
    await is_bound(process.store)  # From here on, another store's archive is refused.
    with export_file(folder / ACCOUNTS, secret=True) as write:
        try:
            async for text in backup(
                process, export := Export(notes.append, may_lack_archive=True), history=False
            ):
                write(text)
        except (StoreUnavailable, OSError):
            raise
        except Exception as error:  # Damage can take any form, and must not stand in the way of a restore.
            notes.append(
                f"Not all of the present accounts could be read, so not all are carried over: {error}"
            )
            write(export.lines.footer())


def records_in(folder: Path) -> list[object]:
    """What `copy_accounts` has written. It is read from there so that it outlasts an interruption."""
    try:
        with (folder / ACCOUNTS).open("rb") as stream:
            return list(verified_parts(ExportFile(stream), fault_in))
    except FileNotFoundError:
        return []
    except (OSError, LogError) as error:
        raise OperatorError(
            f"cannot read {folder / ACCOUNTS}, which says whose access has ended: {error}. "
            "Move it away to do without it"
        ) from error


def erased_in(folder: Path) -> set[str]:
    """The archive's copy knows who is erased even if Redis is lost."""
    archive = f"{(folder / ARCHIVE).as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(archive, uri=True)) as db:
        return {player_id for (player_id,) in db.execute("SELECT player_id FROM erased_players")}
    return set()


async def copy_archive(archive: Archive, folder: Path) -> None:
    """An SQLite file is copied unread. PostgreSQL's rows go into such a file."""
    if archive.file:
        return _copy_sqlite(archive.file, folder)
    engine = make_engine(parsed_url(f"sqlite:///{folder / ARCHIVE}"))
    try:
        await archive.run(partial(whole.copy_all, to=engine), math.inf)
    finally:
        engine.dispose()


def _copy_sqlite(file: Path, folder: Path) -> None:
    for suffix in ("-wal", ""):
        if (part := Path(f"{file}{suffix}")).exists():
            with part.open("rb") as source, export_stream(folder / f"{ARCHIVE}{suffix}", secret=True) as copy:
                shutil.copyfileobj(source, copy)


def delete_sqlite(file: Path) -> None:
    """The database goes last, or its write-ahead log could be taken for that of a new one."""
    for suffix in ("-shm", "-wal", ""):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Put the names of its files, and its own, on disk. The originals are deleted next."""
    for each in (folder, *folder.parents[:2]):
        sync(each)


async def _try_backup(process: Process, folder: Path, notes: list[str]) -> None:
    export = Export()
    try:
        with suppress(ArchiveUnavailable):
            export.ahead = (await find_mismatch(process.store)).ahead
        with export_file(folder / BACKUP, secret=True) as write:
            async for text in backup(process, export):
                write(text)
    except Exception as error:
        is_disk_or_outage = isinstance(error.__cause__, OSError) or isinstance(error, StoreUnavailable)
        if is_disk_or_outage and not isinstance(error, ArchiveUnavailable):
            raise
        notes.append(f"The present data is too damaged for a backup, so only its bytes are kept: {error}")
    else:
        if count := len(export.left_out):
            notes.append(f"Damaged games in the present data, of which only the bytes are kept: {count}")
