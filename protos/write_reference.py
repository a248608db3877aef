"""Prints docs/api/reference.md, from the comments in the services' .proto files and their imports."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    ServiceDescriptorProto,
)

from femhundre.v1.errors_pb2 import grpc_code, retry

HERE = Path(__file__).parent
PACKAGE = ".femhundre.v1."
INTRODUCTION = """# API reference

Every call, message and field of `femhundre.v1`. [The API](guide.md) tells how they fit together.
`make generate` writes this page from [the .proto files](../../protos/femhundre/v1): edit those instead.
"""

# A comment is found by its element's path: the field numbers and indexes that lead to it in descriptor.proto.
Location = tuple[int, ...]
MESSAGES, ENUMS, SERVICES = 4, 5, 6
NESTED_MESSAGES, NESTED_ENUMS, ONEOFS = 3, 4, 8
MEMBERS = 2


def api_files() -> list[FileDescriptorProto]:
    roots = sorted(path for path in HERE.rglob("*.proto") if "\nservice " in path.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "api.binpb")
        options = [f"-I{HERE}", "--include_imports", "--include_source_info", f"--descriptor_set_out={out}"]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, *roots], check=True)
        files = FileDescriptorSet.FromString(out.read_bytes()).file
    return sorted((file for file in files if file.package == PACKAGE.strip(".")), key=lambda file: file.name)


def link(type_name: str) -> str:
    if not type_name.startswith(PACKAGE):
        return type_name.lstrip(".")
    name = type_name.removeprefix(PACKAGE)
    return f"[{name}](#{name.lower().replace('.', '')})"


def type_of(field: FieldDescriptorProto) -> str:
    name = link(field.type_name) or field.Type.Name(field.type).removeprefix("TYPE_").lower()
    if field.label == field.LABEL_REPEATED:
        return f"repeated {name}"
    return f"optional {name}" if field.proto3_optional else name


class FilePages:
    """The sections for one file's services, messages and enums."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self.file = file
        self.comments = {tuple(each.path): each.leading_comments for each in file.source_code_info.location}

    def comment(self, *at: int) -> str:
        return " ".join(self.comments.get(at, "").split()).replace("|", "\\|")

    def section(self, name: str, at: Location, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        text = f"### {name}\n\n{self.comment(*at)}\n"
        if not rows:
            return text
        table = [columns, ["---"] * len(columns), *rows]
        return text + "\n" + "".join(f"| {' | '.join(row)} |\n" for row in table)

    def service(self, service: ServiceDescriptorProto, at: Location) -> str:
        rows = [
            (
                f"`{method.name}`",
                "stream of " * method.client_streaming + link(method.input_type),
                "stream of " * method.server_streaming + link(method.output_type),
                self.comment(*at, MEMBERS, index),
            )
            for index, method in enumerate(service.method)
        ]
        return self.section(service.name, at, ("Call", "Request", "Response", "Does"), rows)

    def enum(self, enum: EnumDescriptorProto, at: Location, prefix: str = "") -> str:
        rows = [
            [f"`{value.name}`", str(value.number), self.comment(*at, MEMBERS, index)]
            for index, value in enumerate(enum.value)
        ]
        columns = ["Value", "Number", "Meaning"]
        if enum.name == "ErrorReason":
            columns += ["gRPC code", "Retry"]
            for row, value in zip(rows, enum.value, strict=True):
                options = value.options.Extensions
                row += [options[grpc_code], "Yes" if options[retry] else "No"] if value.number else ["", ""]
        return self.section(prefix + enum.name, at, columns, rows)

    def message(self, message: DescriptorProto, at: Location, prefix: str = "") -> Iterator[str]:
        name, rows, groups = prefix + message.name, [], {}
        for index, field in enumerate(message.field):
            label = f"`{field.name}`"
            if field.HasField("oneof_index") and not field.proto3_optional:
                group = message.oneof_decl[field.oneof_index].name
                groups[group] = self.comment(*at, ONEOFS, field.oneof_index)
                label += f" (one of `{group}`)"
            rows.append((label, str(field.number), type_of(field), self.comment(*at, MEMBERS, index)))
        yield self.section(name, at, ("Field", "Number", "Type", "Meaning"), rows)
        yield from (f"`{group}`: {comment}\n" for group, comment in groups.items())
        for index, nested in enumerate(message.nested_type):
            yield from self.message(nested, (*at, NESTED_MESSAGES, index), f"{name}.")
        for index, enum in enumerate(message.enum_type):
            yield self.enum(enum, (*at, NESTED_ENUMS, index), f"{name}.")

    def services(self) -> Iterator[str]:
        for index, service in enumerate(self.file.service):
            yield self.service(service, (SERVICES, index))

    def types(self) -> Iterator[str]:
        yield f"## {Path(self.file.name).name}\n"
        for index, message in enumerate(self.file.message_type):
            yield from self.message(message, (MESSAGES, index))
        for index, enum in enumerate(self.file.enum_type):
            yield self.enum(enum, (ENUMS, index))


if __name__ == "__main__":
    pages = [FilePages(file) for file in api_files()]
    services = [section for page in pages for section in page.services()]
    types = [section for page in pages for section in page.types()]
    sys.stdout.buffer.write("\n".join([INTRODUCTION, "## Services\n", *services, *types]).encode())
