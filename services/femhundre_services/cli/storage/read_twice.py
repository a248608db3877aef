"""Lets a restore read its file a second time, even if that is a pipe."""

import gzip
import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, BinaryIO, cast

from femhundre_services.store.errors import OperatorError


@contextmanager
def read_twice(stream: BinaryIO) -> Iterator[tuple[BinaryIO, Callable[[], BinaryIO]]]:
    """What to read to its end first, and a function that then gives the same bytes again."""
    if stream.seekable():
        start = stream.tell()

        def rewound() -> BinaryIO:
            stream.seek(start)
            return stream

        yield stream, rewound
    else:
        with _in_temporary_folder():
            file = tempfile.TemporaryFile()  # noqa: SIM115 (`_Copying` closes it)
        with _Copying(stream, file) as copying:
            yield cast(BinaryIO, copying), copying.again


class _Copying(io.RawIOBase):
    """Keeps what is read, compressed, in a temporary file that only this process can open."""

    def __init__(self, stream: BinaryIO, file: IO[bytes]) -> None:
        self._stream, self._file = stream, file
        self._copy = gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1)

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        with _in_temporary_folder():
            self._copy.write(data)
        buffer[: len(data)] = data
        return len(data)

    def again(self) -> BinaryIO:
        with _in_temporary_folder():
            self._copy.close()
            self._file.seek(0)
        return cast(BinaryIO, gzip.GzipFile(fileobj=self._file, mode="rb"))

    def close(self) -> None:
        for each in (self._copy, self._file):
            with suppress(OSError):  # A full disk has been reported by now.
                each.close()


@contextmanager
def _in_temporary_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OperatorError(
            f"cannot keep a copy of the pipe in the temporary folder (TMPDIR): {error.strerror or error}. "
            "Name the file itself"
        ) from error
