"""The `femhundre` command: gathers the other modules' commands, and prints expected failures as one line."""

import os
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from femhundre_services.cli.environment import unknown_variables
from femhundre_services.cli.output import OutputClosed, guarded_output, print_error
from femhundre_services.store.errors import OperatorError, StoreUnavailable

_MODULES = """
    up demo play account leaderboard feed serve
    status replay review verify export restore games
    players invite seasons audit rebuild set_aside archive referee arena
"""

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
for _name in _MODULES.split():
    app.add_typer(import_module(f"{__package__}.{_name}").commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"femhundre {version('femhundre')}")
        raise typer.Exit


@app.callback()
def _femhundre(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fem hundre, the Norwegian rummy, as event-sourced gRPC services. Start with `femhundre up`."""
    for warning in unknown_variables():
        print_error(warning)


def main() -> None:
    # gRPC reads these when it is imported. Its own log repeats our errors, and we never fork.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    try:
        with guarded_output():
            app(prog_name="femhundre")
    except OutputClosed:
        sys.exit(1)
    except (OperatorError, StoreUnavailable) as error:
        print_error(error)
        sys.exit(1)
