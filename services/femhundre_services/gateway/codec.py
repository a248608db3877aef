"""The messages' JSON and binary forms. Responses reach the gateway already serialised."""

import json
from functools import cache, lru_cache
from typing import Any, NamedTuple

import protobuf
import protobuf.wkt
from google.protobuf.descriptor import Descriptor, FileDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorSet
from google.protobuf.message import Message

_LONGEST_CACHED = 4096


class Serialised(NamedTuple):
    kind: Descriptor
    data: bytes
    encoded: bytes | None = None
    """In the caller's form, if that has been made already."""


def with_imports(file: FileDescriptor) -> list[FileDescriptor]:
    """Each file comes after those that it imports."""
    imported = [each for dependency in file.dependencies for each in with_imports(dependency)]
    return list(dict.fromkeys([*imported, file]))


def _add_json_names(described: DescriptorProto, kind: Descriptor) -> None:
    """Generated code leaves them out of its descriptors, and protobuf-py does not derive them."""
    for field in described.field:
        field.json_name = kind.fields_by_name[field.name].json_name
    for nested in described.nested_type:
        _add_json_names(nested, kind.nested_types_by_name[nested.name])


@cache
def _registry(file: FileDescriptor) -> protobuf.Registry:
    files = FileDescriptorSet()
    for each in with_imports(file):
        each.CopyToProto(copy := files.file.add())
        for described in copy.message_type:
            _add_json_names(described, each.message_types_by_name[described.name])
    return protobuf.wkt.FileDescriptorSet.from_binary(files.SerializeToString()).to_registry()


@cache
def _fast_class(kind: Descriptor) -> Any:
    """The message's class in protobuf-py, whose JSON is four or five times as fast as `json_format`'s."""
    described: Any = _registry(kind.file).message(kind.full_name)
    return described.type


def to_json(kind: Descriptor, data: bytes) -> bytes:
    """Protobuf's JSON, for people: seat 0 and empty lists are spelt out."""
    text: str = _fast_class(kind).from_binary(data).to_json(always_emit_implicit=True)
    return text.encode()


_cached_json = lru_cache(256)(to_json)


def shared_json(kind: Descriptor, data: bytes) -> bytes:
    """`to_json` for a stream's message. Viewers who are sent the same bytes share one encoding."""
    return _cached_json(kind, data) if len(data) <= _LONGEST_CACHED else to_json(kind, data)


def from_json(fields: object, kind: Descriptor) -> bytes:
    """The serialised request. Raises ValueError for a misspelt field or a value of the wrong kind."""
    if not isinstance(fields, dict):
        raise ValueError("the request must be a JSON object")
    try:
        data: bytes = protobuf.message_from_json_value(_fast_class(kind), fields).to_binary()
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None
    return data


class JsonCodec:
    def name(self) -> str:
        return "json"

    def encode(self, message: Serialised) -> bytes:
        return message.encoded or shared_json(message.kind, message.data)

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message:
        kind: Any = message_class.DESCRIPTOR
        return message_class.FromString(from_json(json.loads(data or b"{}"), kind))


class BinaryCodec:
    def name(self) -> str:
        return "proto"

    def encode(self, message: Serialised) -> bytes:
        return message.encoded or message.data

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message:
        return message_class.FromString(bytes(data))
