"""Lets several commands share a group of options, which Typer itself cannot."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def with_options(group: type) -> Callable[[Command], Command]:
    """Gives a command an option for each field of a dataclass, and passes that as its first argument."""
    shared = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def grouped(**options: Any) -> None:
            command(group(**{name: options.pop(name) for name in shared}), **options)

        _, *own = inspect.signature(command).parameters.values()
        grouped.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        grouped.__annotations__ = {}  # Or an option with the first argument's name would get its type.
        return grouped

    return decorate
