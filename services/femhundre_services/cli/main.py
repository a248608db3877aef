"""The `femhundre` command: gathers the other modules' commands, and prints expected failures as one line."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from femhundre_services.cli.environment import unknown_variables
from femhundre_services.cli.help import name_values
from femhundre_services.cli.output import OutputClosed, guarded_output, print_error
from femhundre_services.store.errors import OperatorError, StoreUnavailable

# In the order of `femhundre --help`. Each imports what is slow only when one of its commands runs.
_MODULES = """
    cli.hosting.up cli.hosting.demo cli.play accounts.sign_in.commands scoring.ratings.commands
    scoring.feed.commands scoring.activity.commands
    cli.hosting.serve status.commands cli.offline.replay game.review.commands
    cli.offline.verify cli.storage.export cli.storage.importing cli.storage.restore game.commands
    accounts.members.commands accounts.invitations.commands accounts.read_tokens.commands
    scoring.seasons.commands accounts.audit.commands
    cli.storage.rebuild cli.storage.set_aside game.archiving.commands cli.offline.referee
    operations.arena.commands lobby.tournaments.commands
"""

name_values()
app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
for _name in _MODULES.split():
    app.add_typer(import_module(f"femhundre_services.{_name}").commands)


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
    # Searching the imported modules for garbage, as they load and at exit, is a quarter of a short command.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        with guarded_output():
            app(prog_name="femhundre")
    except OutputClosed:
        sys.exit(1)
    except (OperatorError, StoreUnavailable) as error:
        print_error(error)
        sys.exit(1)
