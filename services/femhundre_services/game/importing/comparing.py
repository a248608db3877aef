"""Compares a file's game with the store's. Either may have erased a player whom the other has not."""

from collections.abc import Sequence

from femhundre.v1.log_pb2 import Commit
from femhundre_log.files.erased import erase_alike
from femhundre_log.files.writing import as_exported
from femhundre_services.store.shared.scrubbing import setup_in


def conflict(in_file: Sequence[Commit], stored: Sequence[Commit]) -> str | None:
    """None if the store has all of the file's game. It may take names out of both."""
    if stored:
        erase_alike(setup_in(in_file[0]), setup_in(stored[0]))
    version = 0
    for ours, theirs in zip(in_file, stored, strict=False):
        if ours != theirs and ours != as_exported(theirs):
            return f"it differs from the stored one from version {version + 1} on"
        version = ours.version
    if len(stored) < len(in_file):
        return f"the stored one stands at version {version}, and the file's at {in_file[-1].version}"
    return None
