"""Reads JSON Lines as people save them: gzipped or not, in UTF-8 or UTF-16, with any line endings."""

import codecs
import json
import re
import zlib
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from itertools import accumulate, chain
from typing import Any, BinaryIO, NoReturn

from femhundre_log.errors import LineError

__all__ = ["LineError", "read_json_lines"]

LONGEST_LINE = 1_000_000
DEEPEST_NESTING = 32
# A backup may have any size, so the limit is on how far a file swells. Real logs swell about 12 times.
UNPACKED_ALLOWANCE = 32 * 2**20
MOST_SWELLING = 100

_CHUNK = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_BLANK = " \t\n\ufeff"
_NOT_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^"\[\]{}]+')
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Unreadable(Exception):
    """Raised where the line's number is not known."""


def read_json_lines(stream: BinaryIO) -> Iterator[tuple[int, dict[str, Any] | LineError]]:
    """Each line that is not blank: its number, and its object or what is wrong with it.

    Raises LineError where the rest cannot be read. It never seeks, and yields a line as soon as it has come.
    """
    number, unfinished = 1, ""
    try:
        for text in chain(_decoded(_unpacked(_chunks(stream))), ["\n"]):
            whole, newline, unfinished = (unfinished + text).rpartition("\n")
            if whole.strip(_BLANK):
                for line in whole.split("\n"):
                    _check_length(line)
                    if line := line.strip(_BLANK):
                        yield number, _parsed(number, line)
                    number += 1
            elif newline:
                number += whole.count("\n") + 1
            _check_length(unfinished)
    except _Unreadable as error:
        raise LineError(number, str(error)) from None


def _check_length(line: str) -> None:
    if len(line) > LONGEST_LINE:
        raise _Unreadable(f"the line is longer than the limit of {LONGEST_LINE:,} characters")


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    read = getattr(stream, "read1", stream.read)
    while chunk := read(_CHUNK):
        yield chunk


def _peeked(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the beginning to tell the packing or the encoding, and all of the chunks again."""
    head = b""
    while len(head) < 4 and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chain([head], chunks)


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head, chunks = _peeked(chunks)
    if not head.startswith(_GZIP_MAGIC):
        yield from chunks
        return
    inflater, allowance = zlib.decompressobj(_GZIP_WINDOW), UNPACKED_ALLOWANCE
    for packed in chunks:
        allowance += MOST_SWELLING * len(packed)
        while packed:
            if inflater.eof:  # gzip files may be joined end to end
                inflater = zlib.decompressobj(_GZIP_WINDOW)
            try:
                piece = inflater.decompress(packed, _CHUNK)
            except zlib.error:
                raise _Unreadable("the gzip data is damaged here or further on") from None
            allowance -= len(piece)
            if allowance < 0:
                raise _Unreadable(f"the file unpacks to over the limit of {MOST_SWELLING} times its size")
            yield piece
            packed = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if not inflater.eof:
        raise _Unreadable("the gzip data is cut off")


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    head, chunks = _peeked(chunks)
    encoding = json.detect_encoding(head[:4])
    # Bytes that are not text become surrogates, so that they spoil their own line only.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    try:
        yield from map(decoder.decode, chunks)
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise _Unreadable(f"the text is cut off, or is not {encoding.upper()}") from None


def _parsed(number: int, line: str) -> dict[str, Any] | LineError:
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
