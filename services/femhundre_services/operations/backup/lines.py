"""Writes and loads a backup's lines, feature by feature."""

from collections.abc import AsyncIterator

from google.protobuf.message import Message

from femhundre_services.features import FEATURES
from femhundre_services.runtime.backup import Export, Import, backups_of
from femhundre_services.runtime.process import Process

BACKUPS = [feature.backup for feature in FEATURES if not isinstance(feature.backup, str)]


async def backup(process: Process, export: Export, *, history: bool = True) -> AsyncIterator[str]:
    """The text of a backup, in pieces. Without `history`, it needs no archive."""
    yield export.lines.header
    for part in sorted(backups_of(process), key=lambda part: not part.is_history):
        if history or not part.is_history:
            async for text in part.lines(export):
                yield text
    yield export.lines.footer()


async def load(process: Process, loading: Import) -> Import:
    """It only adds, and every write is idempotent."""
    await process.upgrade_store()
    for part in backups_of(process):
        await part.load(loading)
    return loading


def fault_in(record: Message) -> str:
    return "".join(part.fault_in(record) for part in BACKUPS if isinstance(record, part.kind))
