"""Typer's help and complaints, in the words that the user typed."""

from typing import Any

import typer
from typer.core import TyperGroup, TyperOption


class PlainUsage(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_flag_types(self, ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            error.message = error.message.removeprefix("Value error, ")
            if isinstance(option := error.param, TyperOption) and option.envvar and error.ctx:
                source = error.ctx.get_parameter_source(option.name)
                from_variable = source is not None and source.name == "ENVIRONMENT"
                error.param_hint = option.envvar if from_variable else option.opts
            raise


def _hide_flag_types(command: Any, ctx: Any) -> None:
    """A flag takes no value, but the help would show `<bool>` where a value goes."""
    for parameter in command.get_params(ctx):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            _hide_flag_types(subcommand, ctx)
