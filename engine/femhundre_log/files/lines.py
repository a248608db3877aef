"""Reads JSON Lines as people save them: gzipped or not, in UTF-8 or UTF-16, with any line endings."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Any, BinaryIO, NoReturn

from femhundre_log.errors import LineError

Line = tuple[int, str]
"""A line's number and text."""

LONGEST_LINE = 1_000_000
DEEPEST_NESTING = 32
# A backup may have any size, so the limit is on the compression ratio, which is about 12 for real logs.
UNPACKED_ALLOWANCE = 32 * 2**20
LARGEST_RATIO = 100
# Blank lines pack a thousand to a byte, so they would take long to reach that limit.
BLANK_LINES_ALLOWANCE = 100_000
BLANK_LINES_PER_RECORD = 10

_CHUNK = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_BLANK = " \t\n\ufeff"
_NOT_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^"\[\]{}]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
# How an array of objects begins, or an object that is spread over many lines.
_OTHER_LAYOUT = re.compile(r"\[\s*(\{|$)|\{$")
_ONE_A_LINE = "one JSON object a line is expected, not an array or indented JSON: `jq -c` converts it"


class LayoutError(LineError):
    """The file is JSON of another layout, so each of its lines would fail."""


class _Unreadable(Exception):
    """Raised where the line's number is not known."""


class _Input(io.RawIOBase):
    """Shows the first bytes of any stream without seeking, counts what is read, and never closes it."""

    def __init__(self, stream: BinaryIO | gzip.GzipFile, gzipped: "_Input | None" = None) -> None:
        self._read = getattr(stream, "read1", stream.read)  # read1 does not wait for a pipe to fill
        self._gzipped = gzipped
        self._size = 0
        self.head = b""
        while len(self.head) < 4 and (chunk := self._next_chunk()):
            self.head += chunk
        self._unread = self.head

    def _next_chunk(self) -> bytes:
        chunk: bytes = self._read(_CHUNK)
        self._size += len(chunk)
        if self._gzipped and self._size > UNPACKED_ALLOWANCE + LARGEST_RATIO * self._gzipped._size:
            raise _Unreadable(f"the file unpacks to over the limit of {LARGEST_RATIO} times its size")
        return chunk

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread or self._next_chunk()
        taken, self._unread = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)


def read_json_lines(stream: BinaryIO) -> Iterator[tuple[int, dict[str, Any] | LineError]]:
    """Each line that is not blank: its number, and its object or what is wrong with it.

    Raises LineError where the rest cannot be read. Unless it is gzipped, a pipe is read line by line.
    """
    return ((number, parse_line(number, text)) for number, text in read_lines(stream))


def read_lines(stream: BinaryIO) -> Iterator[Line]:
    """The same lines as text, for a caller who leaves the parsing to others."""
    number, records, has_records = 0, 0, False
    try:
        source = _Input(stream)
        if source.head.startswith(_GZIP_MAGIC):
            source = _Input(gzip.GzipFile(fileobj=io.BufferedReader(source)), source)
        encoding = json.detect_encoding(source.head[:4])
        # Bytes that are not text become surrogates, so that they spoil their own line only.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
        text = io.TextIOWrapper(io.BufferedReader(source), encoding, errors)
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE and not line.endswith("\n"):
                raise LineError(number, f"the line is longer than the limit of {LONGEST_LINE:,} characters")
            if content := line.strip(_BLANK):
                has_records = has_records or isinstance(parse_line(number, content), dict)
                if not has_records and _OTHER_LAYOUT.match(content):
                    raise LayoutError(number, _ONE_A_LINE)
                records += 1
                yield number, content
            elif number - records > BLANK_LINES_ALLOWANCE + BLANK_LINES_PER_RECORD * records:
                raise LineError(
                    number, f"the file has over the limit of {BLANK_LINES_ALLOWANCE:,} blank lines"
                )
    except _Unreadable as error:
        raise LineError(number + 1, str(error)) from None
    except EOFError:
        raise LineError(number + 1, "the gzip data is cut off") from None
    except (gzip.BadGzipFile, zlib.error):
        raise LineError(number + 1, "the gzip data is damaged here or further on") from None
    except UnicodeError:
        raise LineError(number + 1, f"the text is cut off, or is not {encoding.upper()}") from None


def parse_line(number: int, line: str) -> dict[str, Any] | LineError:
    if not line.isascii() and _SURROGATE.search(line):
        return LineError(number, "the line is not UTF-8 or UTF-16 text")
    if _is_too_deep(line):
        return LineError(number, f"the JSON is nested deeper than the limit of {DEEPEST_NESTING}")
    try:
        value = _JSON.decode(line)
    except json.JSONDecodeError as error:
        return LineError(number, f"not JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    except _Unreadable as error:
        return LineError(number, str(error))
    except ValueError:
        return LineError(number, "a number has too many digits")
    return value if isinstance(value, dict) else LineError(number, "a line must hold a JSON object")


def _is_too_deep(line: str) -> bool:
    if line.count("[") + line.count("{") <= DEEPEST_NESTING:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", line))
    return any(depth > DEEPEST_NESTING for depth in accumulate(steps))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _Unreadable("a key stands twice in one object")
    return found


def _constant(name: str) -> NoReturn:
    raise _Unreadable(f"not JSON ({name} is not a number)")


_JSON = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_constant)
