"""Which files make up Redis's journal, whether all of them are there, and how long the last one has been.

Redis itself takes a journal with no manifest for a new one, and a file that has shrunk for a whole one.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

FOLDER = "appendonlydir"
MANIFEST = "appendonly.aof.manifest"
KNOWN_LENGTH = "journal-length"
"""Beside the journal: the name and length of its last file, when Redis last started or stopped."""

_SIGNS_OF_USE = (KNOWN_LENGTH, "version", "journal-copies")
_FILE_NAME = re.compile(r"appendonly\.aof\.(\d+)\.(base|incr)\.(?:rdb|aof)")


def files_of(folder: Path) -> list[Path]:
    """The journal's files in the order of loading: a base, if there is one, and those that follow it."""
    try:
        manifest = (folder / FOLDER / MANIFEST).read_text(errors="replace")
    except FileNotFoundError:
        return []
    listed = re.findall(r"^file (\S+) seq \d+ type ([bi])", manifest, re.MULTILINE)
    return [folder / FOLDER / name for kind in "bi" for name, its_kind in listed if its_kind == kind]


def last_file(folder: Path) -> Path | None:
    """The file that Redis appends to."""
    return next((file for file in files_of(folder)[-1:] if file.name.endswith(".incr.aof")), None)


def lengths(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in files_of(folder) if file.exists()}


def missing_part(folder: Path, *other_signs: Path) -> str:
    """What the journal lacks, in words. Empty if it is all there, or if the folder has never been used."""
    listed, manifest = files_of(folder), folder / FOLDER / MANIFEST
    present = {file: number for file in sorted(folder.glob(f"{FOLDER}/*")) if (number := _number_of(file))}
    if not manifest.exists():
        # A first start that was cut short leaves only the first base, which holds no data.
        used = [file for file, number in present.items() if number > 1 or _holds_writes(file)]
        signs = [*used, *(folder / name for name in _SIGNS_OF_USE), *other_signs]
        sign = next(filter(Path.exists, signs), None)
        gone = manifest if manifest.parent.exists() else manifest.parent
        return f"{gone} is missing, although {sign} shows that there has been a store here" if sign else ""
    if not listed:
        return f"{manifest} lists no files"
    for file in listed:
        if not file.exists():
            return f"{file} is missing"
        if file.suffix == ".rdb" and not file.stat().st_size:
            return f"{file} is empty"
    last, has_base = last_file(folder), ".base." in listed[0].name
    for file, number in present.items():
        is_later = _holds_writes(file) and (last is None or number > _number_of(last))
        if is_later or (".base." in file.name and not has_base):
            return f"{manifest} does not list {file.name}"
    return ""


def list_present_files(folder: Path) -> None:
    """Write a manifest of the files that are there: the newest base, and every file of writes."""
    present = sorted(filter(_number_of, folder.glob(f"{FOLDER}/*")), key=_number_of)
    bases = [(file, "b") for file in present if ".base." in file.name]
    listed = [*bases[-1:], *((file, "i") for file in present if ".incr." in file.name)]
    if listed:
        lines = (f"file {file.name} seq {_number_of(file)} type {kind}\n" for file, kind in listed)
        (folder / FOLDER / MANIFEST).write_text("".join(lines))


def known_length(folder: Path, file: Path) -> int:
    """The length that is known to be synced and to hold only whole writes. A power cut cannot shorten it."""
    with suppress(FileNotFoundError, ValueError):
        name, length = (folder / KNOWN_LENGTH).read_text().split()
        return int(length) if name == file.name else 0
    return 0


def note_length(folder: Path) -> None:
    """Call it only when the journal is whole and no Redis is writing to it."""
    with suppress(OSError):  # On a full disk the earlier note stays, and it is still true.
        if (file := last_file(folder)) is None:
            return
        if (length := file.stat().st_size) > known_length(folder, file):
            sync(file)
            (draft := folder / f"{KNOWN_LENGTH}.new").write_text(f"{file.name} {length}\n")
            sync(draft)
            draft.replace(folder / KNOWN_LENGTH)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _number_of(file: Path) -> int:
    return int(found[1]) if (found := _FILE_NAME.fullmatch(file.name)) else 0


def _holds_writes(file: Path) -> bool:
    return ".incr." in file.name and file.stat().st_size > 0
