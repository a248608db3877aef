"""Redis's append-only files: tells a last write that a power cut left unfinished from damage.

Redis's own `aof-load-truncated` cannot: after a damaged length it cuts off all the rest. And it refuses
zeros at the end, or loads them as part of the last value.

Compose's Redis runs this too (see `container`), so it may use only the standard library.
"""

import mmap
import re
import shlex
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from femhundre_services.operations.local import journal_files as files
from femhundre_services.store.errors import OperatorError

COPIES = "journal-copies"

# Redis syncs each write before it makes the next, so a power cut can turn only the last one into zeros.
# A move takes about 300 bytes and a sign-up 650, and those that arrive together share a write. An import
# or a very busy server writes more at once, but so many zeros look just like the loss of many writes.
MOST_ZEROS = 16 * 2**10

_COMMAND = re.compile(rb"\*([1-9]\d{0,8})\r\n")
_ARGUMENT = re.compile(rb"\$(\d{1,10})\r\n")
_HALF_A_LENGTH = re.compile(rb"([*$]\d*\r?)?")
_ANOTHER_COMMAND = re.compile(rb"\r\n\*\d+\r\n\$\d+\r\n")
_PAGE = 2**16


class _Unfinished(Exception):
    """The bytes end in the middle of a command, and are right so far."""


class _Damaged(Exception):
    pass


@dataclass(frozen=True)
class Journal:
    folder: Path
    """Redis's working folder."""
    copies: Path
    checker: Path = Path("redis-check-aof")
    restore: str = "femhundre restore FILE"
    run: str = "copy the data folder and run"
    """How to run a command on the folder, in words."""

    def check_files(self, *other_signs_of_use: Path) -> None:
        """Raises OperatorError if a file is missing."""
        if missing := files.missing_part(self.folder, *other_signs_of_use):
            raise OperatorError(
                f"The journal is not whole, and was left as it is: {missing}. "
                f"Put back what is missing, or restore a backup with `{self.restore}`"
            )

    def mend(self) -> str:
        """Make it fit for Redis to load, or raise OperatorError. Returns any notice for the operator."""
        self.check_files()
        notice = ""
        if (file := files.last_file(self.folder)) and self.whole_length() < file.stat().st_size:
            length = self.whole_length(read_all=True)  # Nothing is cut from a file that is damaged too.
            notice = (
                f"The journal ended in {file.stat().st_size - length:,} bytes of an unfinished write, as a "
                "crash or a power cut leaves it. They were cut off. If the disk has been damaged, they "
                "may have held the last few dozen changes. "
                f"A copy from before is in {self._cut(file, length)}"
            )
        files.note_length(self.folder)
        return notice

    def whole_length(self, *, read_all: bool = False) -> int:
        """The length of the last file's whole writes. Raises OperatorError unless a power cut left the rest.

        What was whole earlier is read only with `read_all`, since Redis checks it as it loads.
        """
        for listed in files.files_of(self.folder):
            if (size := listed.stat().st_size) < (known := files.known_length(self.folder, listed)):
                raise self._damage(listed, f"has shrunk from {known:,} bytes to {size:,}")
        if (file := files.last_file(self.folder)) is None or not (size := file.stat().st_size):
            return 0
        known = files.known_length(self.folder, file)
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = known if data[known - 2 : known] == b"\r\n" and not read_all else 0
            end = _length_without_zeros(data)
            whole, is_damaged = _read_writes(data, start, end)
        if is_damaged or whole < known:
            raise self._damage(file, f"is damaged after byte {whole:,} of {size:,}")
        if size - end > MOST_ZEROS:
            raise self._damage(
                file,
                f"is damaged after byte {whole:,}: its last {size - end:,} bytes are zeros, "
                "which is more than one write of ordinary play",
            )
        return whole

    def _damage(self, file: Path, problem: str) -> OperatorError:
        forget = shlex.join(["rm", "-f", str(self.folder / files.KNOWN_LENGTH)])
        fix = shlex.join([str(self.checker), "--fix", str(file.with_name(files.MANIFEST))])
        return OperatorError(
            f"The journal {file} {problem}. Acknowledged moves may be missing, so it was left as it is. "
            f"Restore a backup with `{self.restore}`. Or, to give up every move after the damage, "
            f"{self.run}: {forget} && {fix}"
        )

    def _cut(self, file: Path, length: int) -> Path:
        """Keep a copy of the whole file, then shorten it. Gives the copy."""
        copy = self.copies / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{file.name}"
        try:
            self.copies.mkdir(0o700, exist_ok=True)
            copy.touch(0o600)
            shutil.copyfile(file, copy)
            files.sync(copy)
            files.sync(self.copies)
        except OSError as error:
            if copy.exists():
                copy.unlink()
            raise OperatorError(
                f"The journal {file} ends in an unfinished write, and no copy of it can be kept: "
                f"{error.strerror}"
            ) from error
        with file.open("r+b") as opened:
            opened.truncate(length)
        files.sync(file)
        return copy


def salvage(folder: Path) -> None:
    """Give up all that follows the damage, so that Redis can load the rest. Only for data that has a copy."""
    (folder / files.KNOWN_LENGTH).unlink(missing_ok=True)
    if files.missing_part(folder):
        files.list_present_files(folder)
    if (file := files.last_file(folder)) and file.stat().st_size:
        with file.open("r+b") as opened:
            with mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data:
                whole, _ = _read_writes(data, 0, _length_without_zeros(data))
            opened.truncate(whole)


def _read_writes(data: mmap.mmap, at: int, end: int) -> tuple[int, bool]:
    """Where the last whole write ends, and whether what follows it is damaged rather than unfinished."""
    whole, in_transaction = at, False
    try:
        while at < end:
            name, count, at = _read_command(data, at, end)
            if name in (b"MULTI", b"EXEC"):
                if in_transaction == (name == b"MULTI"):
                    raise _Damaged
                in_transaction = not in_transaction
            elif count == 1 and not name.startswith(b"FLUSH"):
                raise _Damaged  # With a damaged EXEC, a finished write would look like an unfinished one.
            whole = whole if in_transaction else at
    except _Unfinished:
        pass
    except _Damaged:
        return whole, True
    return whole, False


def _length_without_zeros(data: mmap.mmap) -> int:
    for start in reversed(range(0, len(data), _PAGE)):
        if page := data[start : start + _PAGE].rstrip(b"\0"):
            return start + len(page)
    return 0


def _read_command(data: mmap.mmap, at: int, end: int) -> tuple[bytes, int, int]:
    """The command's name, its number of words, and where the next one begins."""
    name = b""
    count, at = _read_length(_COMMAND, data, at, end)
    for _ in range(count):
        size, start = _read_length(_ARGUMENT, data, at, end)
        at = start + size + 2
        if at > end:
            # A length that has been damaged reaches past the end too, but over later commands.
            raise _Damaged if _ANOTHER_COMMAND.search(data, start, end) else _Unfinished
        if data[at - 2 : at] != b"\r\n":
            raise _Damaged
        name = name or data[start : at - 2].upper()
    return name, count, at


def _read_length(pattern: re.Pattern[bytes], data: mmap.mmap, at: int, end: int) -> tuple[int, int]:
    if found := pattern.match(data, at, end):
        return int(found[1]), found.end()
    raise _Unfinished if _HALF_A_LENGTH.fullmatch(data, at, end) else _Damaged
