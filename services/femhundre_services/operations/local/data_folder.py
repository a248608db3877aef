"""Runs the private Redis of a data folder. One process owns it, and only this user can reach it."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from femhundre_services.operations.local import journal_files, ownership, read_only, redis_process
from femhundre_services.operations.local.journal import COPIES, Journal
from femhundre_services.operations.local.redis_program import OLDEST, dotted, find_redis_server, version_of
from femhundre_services.store.archive import finding
from femhundre_services.store.disk import why_unwritable
from femhundre_services.store.errors import OperatorError, StoreUnavailable

_WAIT_ON_A_FULL_DISK_SECONDS = 60
_LONGEST_SOCKET_PATH = 100  # the limit is 108 bytes on Linux and 104 on macOS


@contextmanager
def local_redis(data: Path, *, share: bool = False, create: bool = True) -> Iterator[str]:
    """The URL of a Redis on the data folder.

    With `share`, use the server of another process if one is running there, instead of failing. A folder
    that is full or read-only can then be read too.
    Without `create`, fail if the folder holds no store, instead of making one.
    """
    folder = data.expanduser().absolute() / "redis"
    with ExitStack() as stack:
        try:
            if not (folder / "owner.lock").exists():  # Otherwise it is checked under that lock.
                _check_journal(folder)
            if not create and not folder.is_dir():
                raise OperatorError(f"no games are stored in {data}: name the store with --data or --redis")
            folder.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # a read-only folder stays as it is
                folder.chmod(0o700)
            stack.callback(_give_to_owner, folder)
            socket = stack.enter_context(_own_or_share_server(folder, share))
            _give_to_owner(folder)  # also now, in case this process is killed
        except OSError as error:
            cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
            raise OperatorError(f"cannot use the data folder {data}: {cause}") from error
        try:
            yield f"unix://{quote(os.fsencode(socket))}"
        except StoreUnavailable as error:
            if cause := why_unwritable(folder):
                raise OperatorError(f"nothing can be stored now: {cause}") from error
            raise


@contextmanager
def private_socket() -> Iterator[Path]:
    """A path for a unix socket that is short enough, and out of other users' reach."""
    places = [Path("/tmp"), Path("/dev/shm")]  # the last is in memory, for when the only disk is full
    with suppress(FileNotFoundError):
        places.insert(0, Path(tempfile.gettempdir()))
    short = [p for p in places if len(bytes(p / "femhundre-12345678/sock")) <= _LONGEST_SOCKET_PATH]
    place = next((place for place in short if not why_unwritable(place)), short[0])
    with tempfile.TemporaryDirectory(prefix="femhundre-", dir=place) as folder:
        yield Path(folder) / "sock"


def refuse_if_in_use(data: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError), (data / "redis" / "owner.lock").open() as owner:
        if not _try_lock(owner):
            raise OperatorError(f"another femhundre is using the data folder {data}: stop it first")


def _check_journal(folder: Path) -> None:
    Journal(folder, folder / COPIES).check_files(folder.with_name(finding.FILE_NAME))


def _give_to_owner(folder: Path) -> None:
    ownership.give_to_owner(
        folder, *(folder.with_name(finding.FILE_NAME + end) for end in ("", "-wal", "-shm"))
    )


@contextmanager
def _own_or_share_server(folder: Path, share: bool) -> Iterator[Path]:
    """Yield the server's socket. The owner holds owner.lock, and other users of it share guests.lock."""
    with _lock_file(folder / "owner.lock") as owner, _lock_file(folder / "guests.lock") as guests:
        limit = time.monotonic() + _WAIT_ON_A_FULL_DISK_SECONDS
        while not _try_lock(owner):
            if not share:
                raise OperatorError(
                    f"the data folder {folder.parent} is in use by another femhundre: "
                    "stop that one, or choose another folder with --data"
                )
            fcntl.flock(guests, fcntl.LOCK_SH)
            if (socket := _published_socket(folder)) and redis_process.answers(socket):
                yield socket
                return
            # The owner is starting or stopping.
            fcntl.flock(guests, fcntl.LOCK_UN)
            if time.monotonic() > limit and (cause := why_unwritable(folder)):
                raise OperatorError(f"{cause}, and another femhundre is using it: stop that one first")
            time.sleep(0.05)
        _check_journal(folder)
        if (cause := why_unwritable(folder)) and not share:
            raise OperatorError(f"cannot start: {cause}")
        with _run_reader(folder) if cause else _run_server(folder, share) as socket:
            yield socket
            if share:  # keep the server running until the guests have finished
                fcntl.flock(guests, fcntl.LOCK_EX)


def _lock_file(path: Path) -> IO[str]:
    try:
        return path.open("a")
    except OSError:
        # Reading is enough to lock it. If there is none and none can be made, no server runs here.
        return path.open() if path.exists() else tempfile.TemporaryFile("a")


@contextmanager
def _run_server(folder: Path, share: bool) -> Iterator[Path]:
    address = folder / "address"
    address.unlink(missing_ok=True)
    program, before = _program_for(folder), journal_files.lengths(folder)
    with private_socket() as socket, redis_process.running(program, folder, socket):
        # A command records its Redis's version only if it has written, below. Otherwise a read with a
        # newer Redis would force the server to upgrade too.
        if not share:
            _record_version(folder, program)
        address.write_bytes(os.fsencode(socket))
        try:
            yield socket
        finally:
            with suppress(OSError):  # the disk may have become read-only
                address.unlink()
                if share and journal_files.lengths(folder) != before:
                    _record_version(folder, program)


def _record_version(folder: Path, program: Path) -> None:
    (draft := folder / "version.new").write_text(f"{dotted(version_of(program))}\n")
    journal_files.sync(draft)
    draft.replace(folder / "version")


@contextmanager
def _run_reader(folder: Path) -> Iterator[Path]:
    """A server that has the folder's data, refuses every write, and leaves the folder as it is."""
    program = _program_for(folder)
    with private_socket() as socket:
        read_only.mirror(redis_process.journal_in(folder, program), socket.parent)
        with redis_process.running(program, socket.parent, socket, read_only=True):
            yield socket


def _published_socket(folder: Path) -> Path | None:
    with suppress(FileNotFoundError):
        return Path(os.fsdecode((folder / "address").read_bytes()))
    return None


def _program_for(folder: Path) -> Path:
    """Find a Redis at least as new as the last to write the folder. An older one may misread its files."""
    file = folder / "version"
    try:
        written_by = tuple(map(int, file.read_text().split("."))) if file.exists() else OLDEST
    except ValueError:
        raise OperatorError(f"{file} is damaged: it should hold a Redis version, such as 8.2.1") from None
    return find_redis_server(max(written_by, OLDEST))


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
