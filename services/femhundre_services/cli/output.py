"""Standard output whose failures cannot be taken for those of a file or a socket."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class OutputClosed(Exception):
    """Whoever read the output has had enough, as `head` does."""


class _Output(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            discard(self.fileno())  # or what is still buffered would fail again at exit
            if isinstance(error, BrokenPipeError):
                raise OutputClosed from None
            raise OperatorError(f"cannot write the output: {error.strerror}") from None


def discard(descriptor: int) -> None:
    """Send whatever is written to it from now on nowhere."""
    with io.FileIO(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


@contextmanager
def guarded_output() -> Iterator[None]:
    """Within the block and as it ends, a failed write to a file or pipe raises one of our own errors."""
    usual = sys.stdout
    if not isinstance(usual, io.TextIOWrapper) or usual.isatty():
        yield
        return
    sys.stdout = guarded = io.TextIOWrapper(
        io.BufferedWriter(_Output(usual.fileno(), "w", closefd=False)),
        usual.encoding,
        usual.errors,
        line_buffering=usual.write_through,  # which PYTHONUNBUFFERED sets
    )
    try:
        yield
    finally:
        sys.stdout = usual
        guarded.flush()
