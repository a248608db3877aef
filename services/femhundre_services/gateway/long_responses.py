"""Encodes long responses in pieces. In one step, a page of games would hold up every move in the process."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from connectrpc.compression.gzip import GzipCompression
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from femhundre_services.gateway.codec import to_json
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.reads import costly, giving_way

_LONGEST_AT_ONCE = 8192
_GZIP = 31
_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def is_long(data: bytes) -> bool:
    """Whether its JSON takes more than about a millisecond."""
    return len(data) > _LONGEST_AT_ONCE


async def long_json(kind: Descriptor, data: bytes, call: Call) -> bytes:
    """`to_json` as a costly read. It often costs more than the handler did."""
    async with costly(call, patient=call.is_stream):
        return b"".join([text async for text in giving_way(_pieces(GetMessageClass(kind).FromString(data)))])


class _WithGzip(bytes):
    gzipped: bytes


async def with_gzip(body: bytes, call: Call) -> bytes:
    """The same bytes, with their compression made as a costly read. `Gzip` then has nothing left to do."""
    compressor, ready = zlib.compressobj(wbits=_GZIP), _WithGzip(body)
    async with costly(call, patient=call.is_stream):
        starts = giving_way(range(0, len(body), _LONGEST_AT_ONCE))
        pieces = [compressor.compress(body[start : start + _LONGEST_AT_ONCE]) async for start in starts]
    ready.gzipped = b"".join(pieces) + compressor.flush()
    return ready


class Gzip(GzipCompression):
    def compress(self, data: bytes | bytearray | memoryview) -> bytes:
        return data.gzipped if isinstance(data, _WithGzip) else super().compress(data)


def _pieces(message: Message) -> Iterator[bytes]:
    """A message's JSON, with a piece for each of a long one's inner messages. It empties the message."""
    kind: Any = message.DESCRIPTOR
    data = message.SerializeToString()
    inner = [each for each in message.ListFields() if _has_own_json(each[0])] if is_long(data) else []
    if not inner:
        yield to_json(kind, data)
        return
    for field, _ in inner:
        message.ClearField(field.name)
    rest = json.loads(to_json(kind, message.SerializeToString()))
    for field, _ in inner:
        rest.pop(field.json_name, None)
    yield _compact_json(rest)[:-1].encode()
    for number, (field, value) in enumerate(inner):
        yield b'%b"%b":' % (b"," if rest or number else b"", field.json_name.encode())
        if isinstance(value, Message):
            yield from _pieces(value)
            continue
        for index, item in enumerate(value):
            yield b"," if index else b"["
            yield from _pieces(item)
        yield b"]"
    yield b"}"


def _has_own_json(field: Any) -> bool:
    """Not so for maps and timestamps."""
    kind = field.message_type
    return bool(kind) and not kind.GetOptions().map_entry and not kind.full_name.startswith("google.")
