"""Copies the data that a restore is about to replace into a folder, whatever state that data is in."""

import math
import shutil
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from femhundre_log.files.writing import ExportLines
from femhundre_services.operations.backup.exporting import backup, club_lines
from femhundre_services.operations.local.journal_files import sync
from femhundre_services.runtime.export_file import export_file, export_stream
from femhundre_services.store.archive import whole
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.database import make_engine, parsed_url
from femhundre_services.store.archive.mismatch import Mismatch, find_mismatch
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replaced import dumped_keys

BACKUP, ACCOUNTS = "backup.jsonl.gz", "accounts.jsonl.gz"
KEYS, ARCHIVE, REDIS_FILES = "redis-keys.resp", "archive.sqlite", "redis"


async def copy_store(store: Store, folder: Path, notes: list[str]) -> None:
    """The exact bytes, and then what can be read of them in the form that a restore takes."""
    with export_stream(folder / KEYS, secret=True) as stream:
        async for command in dumped_keys(store):
            stream.write(command)
    if store.archive:
        await copy_archive(store.archive, folder)
    await copy_accounts(store, folder, notes)
    await _try_backup(store, folder, notes)
    sync_folder(folder)


async def copy_accounts(store: Store, folder: Path, notes: list[str]) -> None:
    with export_file(folder / ACCOUNTS, secret=True) as write:
        async for text in _accounts(store, notes):
            write(text)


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


async def _accounts(store: Store, notes: list[str]) -> AsyncIterator[str]:
    """A backup with no games, which needs no archive. See `carrying`."""
    lines = ExportLines()
    yield lines.header
    try:
        async for line in club_lines(store, notes.append):
            yield lines.line(line)
    except StoreUnavailable:
        raise
    except Exception as error:  # Damage can take any form, and must not stand in the way of a restore.
        notes.append(f"Not all of the present accounts could be read, so not all are carried over: {error}")
    yield lines.footer()


async def _try_backup(store: Store, folder: Path, notes: list[str]) -> None:
    unreadable: list[OperatorError | None] = []
    mismatch = Mismatch()
    try:
        with suppress(ArchiveUnavailable):
            mismatch = await find_mismatch(store)
        with export_file(folder / BACKUP, secret=True) as write:
            async for text in backup(store, unreadable.append, ahead=mismatch.ahead):
                write(text)
    except Exception as error:
        is_disk_or_outage = isinstance(error.__cause__, OSError) or isinstance(error, StoreUnavailable)
        if is_disk_or_outage and not isinstance(error, ArchiveUnavailable):
            raise
        notes.append(f"The present data is too damaged for a backup, so only its bytes are kept: {error}")
    else:
        if count := sum(error is not None for error in unreadable):
            notes.append(f"Damaged games in the present data, of which only the bytes are kept: {count}")
