"""Names each option's value in `--help`, where Typer would show its Python type, even for a switch."""

from typing import Any

from typer.core import TyperArgument, TyperOption


def _value_name(parameter: Any, ctx: Any) -> str | None:
    is_option = isinstance(parameter, TyperOption)
    if is_option and (parameter.is_flag or parameter.metavar):
        return str(parameter.metavar or "")
    if parameter.type_descriptor.is_choice:
        return str(parameter.display_type(ctx)).strip("<>")
    return str(parameter.name).upper() if is_option else None


def name_values() -> None:
    """Typer has no setting for this, and no way to choose the classes."""
    for kind in (TyperOption, TyperArgument):
        kind.display_type_rich = _value_name  # type: ignore[method-assign, assignment]
