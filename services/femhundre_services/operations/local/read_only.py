"""Lets a Redis load a data folder that cannot be written to, so that a backup can still be made."""

from pathlib import Path
from shutil import copyfileobj

from femhundre_services.operations.local import journal_files
from femhundre_services.operations.local.journal import Journal
from femhundre_services.store.capacity import ORIGINAL_FOLDER


def mirror(journal: Journal, scratch: Path) -> None:
    """Fill `scratch` with links to the journal's files, and an empty file for Redis to append to."""
    (scratch / ORIGINAL_FOLDER).symlink_to(journal.folder)
    (links := scratch / journal_files.FOLDER).mkdir()
    last, length, listed = journal_files.last_file(journal.folder), journal.whole_length(), []
    for number, file in enumerate(journal_files.files_of(journal.folder), 1):
        if file != last or length == file.stat().st_size:
            (links / file.name).symlink_to(file)
        else:  # It ends in an unfinished write.
            with file.open("rb") as source, (links / file.name).open("wb") as copy:
                copyfileobj(source, copy)
                copy.truncate(length)
        listed.append(f"file {file.name} seq {number} type {'i' if '.incr.' in file.name else 'b'}\n")
    (links / (unused := "appendonly.aof.999999999.incr.aof")).touch()
    listed.append(f"file {unused} seq {len(listed) + 1} type i\n")
    (links / journal_files.MANIFEST).write_text("".join(listed))
