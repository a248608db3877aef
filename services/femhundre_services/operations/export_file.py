"""Writes an export so that nobody ever finds half of one, or one that they should not read."""

import gzip
import io
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from femhundre_services.store.errors import OperatorError

_OWNER_ONLY = 0o600


@contextmanager
def export_file(path: Path | None, *, secret: bool) -> Iterator[Callable[[str], object]]:
    """A function that writes text: to standard output with no path, and gzipped to a name with `.gz`."""
    try:
        with ExitStack() as stack:
            stream: BinaryIO | io.BufferedIOBase
            if path is None:
                stream = stack.enter_context(_standard_output(secret))
            elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
                stream = stack.enter_context(path.open("wb"))
            else:
                stream = stack.enter_context(_replacing(path.resolve(), secret))
            if path is not None and path.suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            yield lambda text: stream.write(text.encode())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OperatorError(f"cannot write {path or 'the output'}: {error.strerror or error}") from error


@contextmanager
def _standard_output(secret: bool) -> Iterator[BinaryIO]:
    stream = sys.stdout.buffer
    # After `> FILE` the shell has made the file, for anyone to read.
    with suppress(OSError):
        if secret and S_ISREG(os.fstat(stream.fileno()).st_mode):
            os.fchmod(stream.fileno(), _OWNER_ONLY)
    yield stream
    stream.flush()


@contextmanager
def _replacing(path: Path, secret: bool) -> Iterator[BinaryIO]:
    draft = path.with_name(f".femhundre-{secrets.token_hex(8)}.part")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _OWNER_ONLY if secret else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
