"""Writes a backup, unless it is empty or would take the place of one with more in it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from femhundre_services.accounts.membership.mode import has_no_players
from femhundre_services.operations.backup.contents import Contents, contents_of
from femhundre_services.operations.backup.exporting import UnreadableGame, backup
from femhundre_services.runtime.export_file import export_file
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.store.archive.mismatch import Mismatch, find_mismatch
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.indexes import count_games
from femhundre_services.store.shared.left_out import record_left_out


@dataclass
class SavedBackup:
    path: Path | None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why it is partial."""


async def save_backup(
    store: Store, path: Path | None, on_game: Callable[[UnreadableGame | None], None]
) -> SavedBackup:
    """With no path it goes to standard output. A partial one that may not replace `path` goes beside it."""
    mismatch = Mismatch()
    with suppress(ArchiveUnavailable):  # If any game has moved there, reading it fails the backup.
        mismatch = await find_mismatch(store)
    if not mismatch.ahead and await _is_empty(store):
        raise OperatorError(
            "the store has no players and no games, so no backup was written. Is it the right store?"
        )
    saved, contents, left_out = SavedBackup(path, problems=mismatch.problems), Contents(), set[str]()

    def step(error: UnreadableGame | None) -> None:
        if error:
            left_out.add(error.game_id)
        on_game(error)

    def target(file: Path) -> Path:
        if not (more := contents_of(file).beyond(contents)):
            return file
        if left_out or mismatch.ahead:
            stem, dot, suffixes = file.name.partition(".")
            saved.path = file.with_name(f"{stem}.partial{dot}{suffixes}")
            if not contents_of(saved.path).beyond(contents):
                return saved.path
        raise OperatorError(
            f"{path} holds what this store lacks ({more}), and stays as it is. "
            "If this is the right store, name another file"
        )

    with export_file(path, secret=True, target=target) as write:
        async for text in backup(store, step, saved.notes.append, mismatch.ahead):
            write(text)
            contents.add(json.loads(text.partition("\n")[0]))
        await record_left_out(store, left_out)
    if left_out:
        saved.problems.append(
            f"It lacks the unreadable games named above: {len(left_out)}. "
            "`femhundre set-aside GAME_ID` takes one out of use"
        )
    return saved


async def _is_empty(store: Store) -> bool:
    return await has_no_players(store) and not (await count_games(store) or await Seasons(store).records())
