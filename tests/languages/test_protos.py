"""What those who generate stubs get: the gateway's .proto files, and names that their generators can use."""

import importlib
import io
import zipfile

from femhundre_services.operations.hosting.stack import whole_stack
from tests.client.seating import ROOT
from tests.gateway.web import Web

PROTOS = ROOT / "protos"


def messages(within):
    for message in within:
        yield message
        yield from messages(message.nested_types)


def java_clashes(message):
    """Fields whose getter Java's generator also makes for another field, as `getPileCount` for `pile`."""
    for field in message.fields:
        suffixes = ["count", "list", "map"] if field.is_repeated else []
        suffixes += ["value"] if field.enum_type else []
        suffixes += ["bytes"] if field.type == field.TYPE_STRING else []
        suffixes += ["builder", "or_builder"] if field.message_type else []
        for suffix in suffixes:
            if f"{field.name}_{suffix}" in message.fields_by_name:
                yield f"{message.name}.{field.name}_{suffix}"


def test_no_field_name_clashes_in_java_but_the_released_ones():
    files = [importlib.import_module(f"femhundre.v1.{path.stem}_pb2") for path in PROTOS.rglob("*.proto")]
    every = messages(message for file in files for message in file.DESCRIPTOR.message_types_by_name.values())
    assert sorted(clash for message in every for clash in java_clashes(message)) == [
        "RoundDealt.stock_count",
        "View.pile_count",
    ]


async def test_the_gateway_serves_the_files_of_the_api_and_no_others(settings):
    async with whole_stack(settings()) as stack:
        web = Web(stack.web_port)
        archive = zipfile.ZipFile(io.BytesIO((await web.fetch("/protos.zip")).body))
        one = await web.fetch("/protos/femhundre/v1/game.proto")
        stored_only = await web.fetch("/protos/femhundre/v1/lobby_records.proto")
        code = await web.fetch("/protos/femhundre/v1/game_pb2.py")
    assert one.body == archive.read("femhundre/v1/game.proto")
    assert (stored_only.status, code.status) == (404, 404)
    for name in archive.namelist():
        source = (PROTOS / name).read_text()
        assert archive.read(name).decode() == source
        imported = {
            line.split('"')[1] for line in source.splitlines() if line.startswith('import "femhundre')
        }
        assert imported <= set(archive.namelist())
