"""Prints TypeScript types for the gateway's JSON, so that the page is checked against the protos."""

from collections.abc import Iterator

from google.protobuf.descriptor import Descriptor, FieldDescriptor, FileDescriptor

from femhundre.v1 import (
    admin_pb2,
    errors_pb2,
    event_pb2,
    game_pb2,
    lobby_pb2,
    scoring_pb2,
    setup_pb2,
    view_pb2,
)

# A descriptor says that any message field may be unset. These are the ones that the server always sets.
ALWAYS_SET = {
    "account",
    "cursor",
    "expires",
    "player",
    "rules",
    "season",
    "settings",
    "create_time",
    "setup",
    "stats",
    "time",
    "end_time",
    "update_time",
    "waited",
}
ALWAYS_SET_IN = {"Rules", "Standing", "GetViewResponse", "GetScoreboardResponse", "GetHintResponse"}
ALWAYS_SET_IN |= {"NamedAuditEntry", "CreateInvitationResponse", "CreateSignInLinkResponse", "Season"}


def value_type(field: FieldDescriptor) -> str:
    if field.enum_type:
        return field.enum_type.name
    if field.message_type:
        return "string" if field.message_type.file.package == "google.protobuf" else field.message_type.name
    return {field.CPPTYPE_STRING: "string", field.CPPTYPE_BOOL: "boolean"}.get(field.cpp_type, "number")


def may_be_unset(field: FieldDescriptor, message: Descriptor) -> bool:
    if field.name == "table":
        return message.name == "WatchTableResponse"
    if field.name == "presence":
        return True
    return field.has_presence and field.name not in ALWAYS_SET and message.name not in ALWAYS_SET_IN


def declarations(file: FileDescriptor) -> Iterator[str]:
    for enum in file.enum_types_by_name.values():
        yield f"type {enum.name} = {' | '.join(repr(value.name) for value in enum.values)};"
    for message in file.message_types_by_name.values():
        yield f"interface {message.name} {{"
        for field in message.fields:
            mark = "?" if may_be_unset(field, message) else ""
            yield f"  {field.camelcase_name}{mark}: {value_type(field)}{'[]' if field.is_repeated else ''};"
        yield "}"
    for service in file.services_by_name.values():
        for method in service.methods:
            kind = "Streams" if method.server_streaming else "Calls"
            name = f"{service.name.removesuffix('Service')}/{method.name}"
            yield f"interface {kind} {{ {name!r}: [{method.input_type.name}, {method.output_type.name}] }}"


def with_imports(file: FileDescriptor) -> Iterator[FileDescriptor]:
    yield file
    for imported in file.dependencies:
        yield from with_imports(imported)


if __name__ == "__main__":
    modules = (admin_pb2, errors_pb2, event_pb2, game_pb2, lobby_pb2, scoring_pb2, setup_pb2, view_pb2)
    files = {each.name: each for one in modules for each in with_imports(one.DESCRIPTOR)}
    print("declare namespace Api {")
    for each in files.values():
        if each.package == "femhundre.v1":
            print(*declarations(each), sep="\n")
    print("}")
