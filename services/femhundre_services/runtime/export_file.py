"""Writes an export atomically and, if it holds secrets, so that only its owner can read it."""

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
Target = Callable[[Path], Path]
"""Asked when a file has been written. It gives the name that the file gets after all, or raises."""


@contextmanager
def export_file(
    path: Path | None, *, secret: bool, target: Target | None = None
) -> Iterator[Callable[[str], object]]:
    """A function that writes text to an `export_stream`."""
    with export_stream(path, secret=secret, target=target) as stream:
        yield lambda text: stream.write(text.encode())


@contextmanager
def export_stream(
    path: Path | None, *, secret: bool, target: Target | None = None
) -> Iterator[BinaryIO | io.BufferedIOBase]:
    """Standard output with no path, and gzipped to a name with `.gz`."""
    try:
        with ExitStack() as stack:
            stream: BinaryIO | io.BufferedIOBase
            if path is None:
                stream = sys.stdout.buffer
                stack.callback(stream.flush)
                # After `> FILE` the shell has created the file, and usually anyone may read it.
                with suppress(OSError):
                    if secret and S_ISREG(os.fstat(stream.fileno()).st_mode):
                        os.fchmod(stream.fileno(), _OWNER_ONLY)
            elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
                stream = stack.enter_context(path.open("wb"))
            else:
                stream = stack.enter_context(_replacing(path.resolve(), secret, target))
            if path is not None and path.suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OperatorError(f"cannot write {path or 'the output'}: {error.strerror or error}") from error


@contextmanager
def _replacing(path: Path, secret: bool, target: Target | None) -> Iterator[BinaryIO]:
    draft = path.with_name(f".femhundre-{secrets.token_hex(8)}.part")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _OWNER_ONLY if secret else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        draft.replace(target(path) if target else path)
    finally:
        draft.unlink(missing_ok=True)
