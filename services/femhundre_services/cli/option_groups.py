"""Lets several commands share a group of options, which Typer itself cannot."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

Command = Callable[..., None]


def with_options(
    group: type, check: Callable[[set[str]], None] = lambda typed: None
) -> Callable[[Command], Command]:
    """Gives a command an option for each field of a dataclass, and passes that as its first argument.

    `check` gets the names of those that were typed on the command line.
    """
    shared = inspect.signature(group).parameters
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def grouped(context: typer.Context, **options: Any) -> None:
            sources = {name: context.get_parameter_source(name) for name in shared}
            check({name for name, source in sources.items() if source and source.name == "COMMANDLINE"})
            command(group(**{name: options.pop(name) for name in shared}), **options)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = [context, *own, *shared.values()]
        grouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        grouped.__annotations__ = {each.name: each.annotation for each in parameters}
        return grouped

    return decorate
