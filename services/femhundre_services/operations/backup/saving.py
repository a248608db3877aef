"""Writes a backup, unless it is empty or would take the place of one with more in it."""

import json
from contextlib import suppress
from pathlib import Path

from femhundre_services.operations.backup.contents import Contents, contents_of
from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export, backups_of
from femhundre_services.runtime.export_file import export_file
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.shared.left_out import record_left_out
from femhundre_services.store.shared.mismatch import Mismatch, find_mismatch


async def save_backup(process: Process, path: Path | None, export: Export) -> tuple[Path | None, list[str]]:
    """Gives where it went, and why it is partial if it is. With no path it goes to standard output.

    A partial one that may not replace `path` goes beside it.
    """
    mismatch, contents, saved = Mismatch(), Contents(), path
    with suppress(ArchiveUnavailable):  # If any game has moved there, reading it fails the backup.
        mismatch = await find_mismatch(process.store)
    export.ahead, problems = mismatch.ahead, mismatch.problems
    if not (mismatch.ahead or any([await part.is_worth_a_backup() for part in backups_of(process)])):
        raise OperatorError(
            "the store has no players and no games, so no backup was written. Is it the right store?"
        )

    def target(file: Path) -> Path:
        nonlocal saved
        if not (more := contents_of(file).beyond(contents)):
            return file
        if export.left_out or mismatch.ahead:
            stem, dot, suffixes = file.name.partition(".")
            if not contents_of(saved := file.with_name(f"{stem}.partial{dot}{suffixes}")).beyond(contents):
                return saved
        raise OperatorError(
            f"{path} holds what this store lacks ({more}), and stays as it is. "
            "If this is the right store, name another file"
        )

    with export_file(path, secret=True, target=target) as write:
        async for text in backup(process, export):
            write(text)
            contents.add(json.loads(text.partition("\n")[0]))
        await record_left_out(process.store, export.left_out)
    if export.left_out:
        problems.append(
            f"It lacks the unreadable games, pads or tournaments named above: {len(export.left_out)}. "
            "`femhundre set-aside ID` takes one out of use"
        )
    return saved, problems
