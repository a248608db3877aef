"""The private Redis of a data folder, which only this user can reach and only one process runs."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import platformdirs

from femhundre_services.operations import redis_process
from femhundre_services.operations.redis_program import OLDEST, dotted, find_redis_server, version_of
from femhundre_services.store.errors import OperatorError

__all__ = ["default_data_dir", "find_redis_server", "local_redis", "private_socket"]

_LONGEST_SOCKET_PATH = 100  # the limit is 108 bytes on Linux and 104 on macOS


def default_data_dir() -> Path:
    return platformdirs.user_data_path("femhundre")


@contextmanager
def local_redis(data: Path, *, share: bool = False, create: bool = True) -> Iterator[str]:
    """The URL of a Redis on the data folder.

    With `share`, a server that is running there already is used rather than refused.
    Without `create`, a folder that holds no store is refused rather than made.
    """
    folder = data.expanduser().absolute() / "redis"
    with ExitStack() as stack:
        try:
            if not create and not folder.is_dir():
                raise OperatorError(f"no games are stored in {data}: name the store with --data or --redis")
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
            socket = stack.enter_context(_claimed(folder, share))
        except OSError as error:
            raise OperatorError(f"cannot use the data folder {data}: {error.strerror or error}") from error
        yield f"unix://{quote(os.fsencode(socket))}"


@contextmanager
def private_socket() -> Iterator[Path]:
    """A path for a unix socket that is short enough, and out of other users' reach."""
    roomy = len(os.fsencode(tempfile.gettempdir())) + len("/femhundre-12345678/sock") <= _LONGEST_SOCKET_PATH
    with tempfile.TemporaryDirectory(prefix="femhundre-", dir=None if roomy else "/tmp") as folder:
        yield Path(folder) / "sock"


@contextmanager
def _claimed(folder: Path, share: bool) -> Iterator[Path]:
    """The socket of the folder's server. Its owner locks one file and its guests share another."""
    with (folder / "owner.lock").open("a") as owner, (folder / "guests.lock").open("a") as guests:
        while not _try_lock(owner):
            if not share:
                raise OperatorError(
                    f"the data folder {folder.parent} is in use by another femhundre: "
                    "stop that one, or choose another folder with --data"
                )
            fcntl.flock(guests, fcntl.LOCK_SH)
            if (socket := _announced(folder)) and redis_process.answers(socket):
                yield socket
                return
            # The owner is starting or stopping.
            fcntl.flock(guests, fcntl.LOCK_UN)
            time.sleep(0.05)
        with _served(folder) as socket:
            yield socket
            if share:  # a short command must not pull the server from under a long one
                fcntl.flock(guests, fcntl.LOCK_EX)


@contextmanager
def _served(folder: Path) -> Iterator[Path]:
    address = folder / "address"
    address.unlink(missing_ok=True)
    program = _program_for(folder)
    with private_socket() as socket, redis_process.running(program, folder, socket):
        address.write_bytes(os.fsencode(socket))
        try:
            yield socket
        finally:
            address.unlink(missing_ok=True)


def _announced(folder: Path) -> Path | None:
    with suppress(FileNotFoundError):
        return Path(os.fsdecode((folder / "address").read_bytes()))
    return None


def _program_for(folder: Path) -> Path:
    """A Redis no older than any that has written the folder, whose files an older one may misread."""
    stamp = folder / "version"
    try:
        written_by = tuple(map(int, stamp.read_text().split("."))) if stamp.exists() else OLDEST
    except ValueError:
        raise OperatorError(f"{stamp} is damaged: it should hold a Redis version, such as 8.2.1") from None
    program = find_redis_server(max(written_by, OLDEST))
    with stamp.with_suffix(".new").open("w") as draft:
        print(dotted(version_of(program)), file=draft, flush=True)
        os.fsync(draft.fileno())
    Path(draft.name).replace(stamp)
    return program


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
