"""Writes and loads a backup's lines, feature by feature."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from typing import Any

from google.protobuf.message import Message

from femhundre_log.files.verifying import Sound, SoundGame
from femhundre_services.features import FEATURES
from femhundre_services.runtime.backup import Backup, Export, Import, backups_of
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.spool import GAMES_AT_ONCE, Spool

_BYTES_AT_ONCE = 4 * 2**20
BACKUPS = [feature.backup for feature in FEATURES if not isinstance(feature.backup, str)]


async def backup(process: Process, export: Export, *, history: bool = True) -> AsyncIterator[str]:
    """The text of a backup, in pieces. Without `history`, it can do without the archive."""
    yield export.lines.header
    for part in sorted(backups_of(process), key=lambda part: not part.is_history):
        if history or not part.is_history:
            async for text in part.lines(export):
                yield text
    yield export.lines.footer()


async def load(process: Process, loading: Import, parts: Iterable[Sound]) -> Import:
    """It only adds, and every write is idempotent. If `parts` fails, nothing is loaded."""
    await process.upgrade_store()
    backups = backups_of(process)
    try:
        await _stage(backups, loading, parts)
    except BaseException:
        with suppress(StoreUnavailable):  # What stays is listed nowhere, and the next attempt replaces it.
            for part in backups:
                await part.unstage(loading)
        raise
    for part in backups:
        await part.load(loading)
    return loading


async def _stage(backups: list[Backup[Any]], loading: Import, parts: Iterable[Sound]) -> None:
    try:
        for games in _games_among(parts, loading.spool):
            for part in backups:
                await part.stage(loading, games)
    finally:
        await asyncio.sleep(0)  # A Ctrl-C during the reading takes effect here, and not in the cleaning up.


def _games_among(parts: Iterable[Sound], spool: Spool) -> Iterator[list[SoundGame]]:
    """Some at a time. The other parts go to the spool."""
    games, size = [], 0
    for part in parts:
        if not isinstance(part, SoundGame):
            spool.add(part)
            continue
        games.append(part)
        size += sum(map(len, part.serialised))
        if len(games) >= GAMES_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield games
            games, size = [], 0
    if games:
        yield games


def fault_in(record: Message) -> str:
    return "".join(part.fault_in(record) for part in BACKUPS if isinstance(record, part.kind))
