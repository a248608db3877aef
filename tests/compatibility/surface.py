"""Describes what users' programs and scripts can depend on: Python names, commands, settings and routes.

Run as a script, it prints the description of whichever program is on the path. RPCs and fields are
left to `buf breaking`.
"""

import asyncio
import dataclasses
import dis
import enum
import http.client
import inspect
import json
import pkgutil
import re
import tempfile
import typing
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

import typer.main
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from femhundre import v1
from femhundre_services.cli.main import app
from femhundre_services.gateway import serving
from femhundre_services.runtime.settings import Settings

PACKAGES = (
    "clients/femhundre_client",
    "clients/femhundre_client/blocking",
    "clients/femhundre_rl",
    "clients/femhundre_web",
    "engine/femhundre_engine",
    "engine/femhundre_log",
)
PAGES = ("/", "/index.html", "/healthz", "/settings.json", "/protos.zip")
_PROTOCOLS = ("__aenter__", "__aexit__", "__aiter__", "__anext__", "__enter__", "__exit__", "__iter__")


def python_names(modules):
    """The names in each `__all__`, and every class of ours that they lead to, directly or not."""
    classes = _Classes({module.__name__ for module in modules})
    names = {
        f"{module.__name__}.{name}": classes.describe_export(getattr(module, name))
        for module in modules
        for name in module.__all__
    }
    return {"names": names, "classes": classes.described}


class _Classes:
    def __init__(self, packages):
        self._packages = packages
        self.described = {}

    def describe_export(self, value):
        if inspect.isclass(value) and self._is_ours(value):
            built = {} if issubclass(value, enum.Enum) else {"parameters": _constructor(value)}
            return {"gives": self._classes_in(value)} | built
        if typing.get_origin(value):
            return {"gives": self._classes_in(value), "values": _literals(value)}
        if isinstance(value, Mapping | EnumTypeWrapper):
            return {"values": sorted(value.keys())}
        return self._function(value) if inspect.isroutine(value) else {}

    def _is_ours(self, cls):
        return cls.__module__.partition(".")[0] in self._packages

    def _function(self, function, skip=0):
        return {
            "parameters": _parameters(function)[skip:],
            "awaited": inspect.iscoroutinefunction(function),
        } | self._typed(typing.get_type_hints(function).get("return"))

    def _typed(self, annotation):
        described = {"gives": self._classes_in(annotation), "values": _literals(annotation)}
        return {key: value for key, value in described.items() if value}

    def _classes_in(self, annotation):
        found = []
        for part in _parts(annotation):
            if inspect.isclass(part) and self._is_ours(part):
                found.append(name := f"{part.__module__}.{part.__qualname__}")
                if name not in self.described:
                    self.described[name] = {}  # so that a class may lead back to itself
                    self.described[name] = self._class(part)
        return found

    def _class(self, cls):
        described = {"members": self._members(cls)}
        if issubclass(cls, enum.Enum):
            described["values"] = [f"{name} = {item.value!r}" for name, item in cls.__members__.items()]
        if issubclass(cls, tuple | BaseException | str | int):
            described["bases"] = [base.__name__ for base in cls.__mro__[1:-1]]
        if positions := getattr(cls, "__match_args__", ()):
            described["positions"] = list(positions)
        return described

    def _members(self, cls):
        members = {}
        for owner in filter(self._is_ours, reversed(cls.__mro__)):
            members |= {name: {} for name in _assigned_in(vars(owner).get("__init__"))}
            members |= {
                name: self._member(cls, name, value) for name, value in vars(owner).items() if _public(name)
            }
        hints = typing.get_type_hints(cls) if dataclasses.is_dataclass(cls) or issubclass(cls, tuple) else {}
        members |= {name: self._typed(hint) for name, hint in hints.items()}
        return {name: member for name, member in members.items() if _public(name)}

    def _member(self, cls, name, value):
        if isinstance(value, classmethod | staticmethod):
            return self._function(getattr(cls, name))
        if inspect.isfunction(value):
            return self._function(value, skip=1)
        getter = getattr(value, "fget", None) or getattr(value, "func", None)
        return self._typed(typing.get_type_hints(getter).get("return")) if getter else {}


def _public(name):
    return not name.startswith("_") or name in _PROTOCOLS


def _assigned_in(function):
    steps = dis.get_instructions(function) if inspect.isfunction(function) else ()
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _parts(annotation):
    """A type, and all the types inside it."""
    yield annotation
    for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from _parts(argument)


def _literals(annotation):
    literals = (part for part in _parts(annotation) if typing.get_origin(part) is typing.Literal)
    return [value for literal in literals for value in typing.get_args(literal)]


def _choices(annotation):
    enums = (part for part in _parts(annotation) if isinstance(part, enum.EnumType))
    return _literals(annotation) + [member.value for members in enums for member in members]


def _constructor(cls):
    inherited = issubclass(cls, BaseException) and not inspect.isfunction(cls.__init__)
    return ["args var_positional optional"] if inherited else _parameters(cls)


def _parameters(function):
    """Each as "NAME KIND required" or "NAME KIND optional"."""
    described = []
    for parameter in inspect.signature(function).parameters.values():
        kind = parameter.kind.name.lower()
        required = parameter.default is parameter.empty and not kind.startswith("var_")
        described.append(f"{parameter.name} {kind} {'required' if required else 'optional'}")
    return described


def commands(application):
    return dict(_commands("femhundre", typer.main.get_command(application)))


def _commands(path, command):
    arguments, options = [], {}
    for parameter in command.params:
        variables = parameter.envvar or re.findall(r"FEMHUNDRE_\w+", parameter.help or "")
        described = {
            "required": parameter.required,
            "repeats": parameter.multiple or parameter.nargs == -1,
            "variables": [variables] if isinstance(variables, str) else list(variables),
            "values": _choices(parameter.type_descriptor.annotation),
        }
        described = {key: value for key, value in described.items() if value}
        if parameter.param_type_name == "argument":
            arguments.append({"name": parameter.name} | described)
        else:
            described |= {"spellings": parameter.opts + parameter.secondary_opts, "flag": parameter.is_flag}
            options[parameter.opts[0]] = described
    yield path, {"arguments": arguments, "options": options}
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(f"{path} {name}", subcommand)


def settings(model):
    """By the variable that sets each. A renamed setting keeps its old variable through `AliasChoices`."""
    prefix = model.model_config["env_prefix"]
    return {
        variable.upper(): {"required": field.is_required(), "values": _choices(field.annotation)}
        for name, field in model.model_fields.items()
        for variable in getattr(field.validation_alias, "choices", [field.validation_alias or prefix + name])
    }


async def routes():
    """What a gateway answers, found by asking one. It has no services behind it."""
    modules = [import_module(f"{v1.__name__}.{found.name}") for found in pkgutil.iter_modules(v1.__path__)]
    files = [module.DESCRIPTOR for module in modules if module.__name__.endswith("_pb2")]
    services = [service for file in files for service in file.services_by_name.values()]
    asked = [("GET", path) for path in PAGES]
    asked += [("POST", f"/{service.full_name}/{rpc.name}") for service in services for rpc in service.methods]
    with tempfile.TemporaryDirectory() as folder:
        async with serving(Settings(web_port=0), f"unix:{folder}/absent") as port:
            answers = {" ".join(route): await asyncio.to_thread(_ask, port, *route) for route in asked}
    return {route: answer for route, answer in answers.items() if answer}


def _ask(port, method, path):
    """A call is sent as plain text, which a route that exists refuses without passing it on."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request(method, path, headers={"content-type": "text/plain"})
    with connection.getresponse() as response:
        kind = response.headers.get_content_type()
    connection.close()
    return {200: kind, 415: "call"}.get(response.status)


def packages():
    """Those that the program on the path has. An earlier release lacks some."""
    root = Path(v1.__file__).parents[3]
    return [import_module(".".join(path.split("/")[1:])) for path in PACKAGES if (root / path).is_dir()]


async def surface():
    return python_names(packages()) | {
        "commands": commands(app),
        "settings": settings(Settings),
        "routes": await routes(),
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(surface())))
