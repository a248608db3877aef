"""Root may run a command on another user's data folder. What it makes there must become that user's."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def give_to_owner(folder: Path, *beside: Path) -> None:
    """Give the folder's owner whatever root has in it and below it, and the files `beside` it."""
    if os.geteuid() != 0:
        return
    owner = None
    with suppress(OSError):
        # This walk follows no link, so it stays inside a folder that the owner has.
        for _, folders, files, descriptor in os.fwalk(folder.resolve()):
            owner = owner or os.fstat(descriptor)
            if owner.st_uid == 0:
                return
            for name in (*folders, *files):
                give(name, owner, descriptor)
    if owner:
        for file in beside:
            give(file, owner)


def give(path: Path | str, owner: os.stat_result, folder: int | None = None) -> None:
    with suppress(OSError):  # Redis may have deleted the file, or the disk may be read-only.
        found = os.lstat(path, dir_fd=folder)
        # A file with a second name may be one of root's own, from elsewhere.
        if found.st_uid == 0 and (stat.S_ISDIR(found.st_mode) or found.st_nlink == 1):
            os.chown(path, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)
