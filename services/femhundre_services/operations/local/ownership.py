"""Root may run a command on another user's data folder. What it makes there must become that user's."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def give_to_owner(folder: Path, *beside: Path) -> None:
    """Chown root's files in the folder's tree, and those `beside` it, to the folder's owner.

    A folder that root has made goes to the owner of its parent first.
    """
    if os.geteuid() != 0:
        return
    with suppress(OSError):
        _give(folder, folder.parent.stat())
        if (owner := folder.stat()).st_uid == 0:
            return
        for file in beside:
            _give(file, owner)
        # This walk follows no link, so the owner cannot lead it to root's other files.
        for _, folders, files, descriptor in os.fwalk(folder.resolve()):
            if os.fstat(descriptor).st_uid == owner.st_uid:
                for name in (*folders, *files):
                    _give(name, owner, descriptor)


def _give(path: Path | str, owner: os.stat_result, folder: int | None = None) -> None:
    with suppress(OSError):  # Redis may have deleted the file, or the disk may be read-only.
        found = os.lstat(path, dir_fd=folder)
        # Skip a hard link, which could point to one of root's files outside the folder.
        if found.st_uid == 0 != owner.st_uid and (stat.S_ISDIR(found.st_mode) or found.st_nlink == 1):
            os.chown(path, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)
