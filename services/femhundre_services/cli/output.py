"""Prints results and errors, and tells a failed write to standard output apart from other I/O errors."""

import codecs
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from femhundre_log.files.story import plain
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


Item = TypeVar("Item")


class OutputClosed(Exception):
    """The reader closed the pipe, as `head` does."""


class _Output(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            discard(self.fileno())  # otherwise the flush at exit would fail again
            if isinstance(error, BrokenPipeError):
                raise OutputClosed from None
            raise OperatorError(f"cannot write the output: {error.strerror}") from None


def as_object(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def report(as_json: bool, facts: object, line: str) -> None:
    """Print the facts, in which messages may stand, or else the line."""
    print(json.dumps(facts, default=as_object) if as_json else plain(line))


def print_list(
    items: Iterable[Item],
    as_json: Callable[[Item], object] | None,
    as_line: Callable[[Item], str],
    if_none: str,
) -> None:
    """One item a line, also in JSON."""
    count = 0
    for count, item in enumerate(items, 1):
        if as_json:
            print(",\n" if count > 1 else "[", json.dumps(as_json(item)), sep="", end="")
        else:
            print(plain(as_line(item)))
    if as_json or not count:
        print(("]" if count else "[]") if as_json else if_none)


def print_error(problem: object) -> None:
    print(f"femhundre: {problem}", file=sys.stderr)


def discard(descriptor: int) -> None:
    """Redirect a file descriptor to /dev/null."""
    with io.FileIO(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


@contextmanager
def guarded_output() -> Iterator[None]:
    """Turn a failed write to a redirected stdout into `OutputClosed` or `OperatorError`.

    A character that the output's encoding lacks is replaced by one that it has.
    """
    original = sys.stdout
    if isinstance(original, io.TextIOWrapper) and codecs.lookup(original.encoding).name != "utf-8":
        from femhundre_client.terminal.encoding import READABLE

        original.reconfigure(errors=READABLE)
    elif isinstance(original, io.TextIOWrapper) and original.errors == "strict":
        original.reconfigure(errors="replace")  # A file's name may hold bytes that are not text.
    if not isinstance(original, io.TextIOWrapper) or original.isatty():
        yield
        return
    sys.stdout = guarded = io.TextIOWrapper(
        io.BufferedWriter(_Output(original.fileno(), "w", closefd=False)),
        original.encoding,
        original.errors,
        line_buffering=original.write_through,  # which PYTHONUNBUFFERED sets
    )
    try:
        yield
    finally:
        sys.stdout = original
        guarded.flush()
