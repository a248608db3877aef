"""Opens the log file that a command is given."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from femhundre_log import LogError, Replay, read_game
from femhundre_log.errors import GameNotNamed
from femhundre_log.files.story import plain
from femhundre_services.cli.values import PATH
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.keys import HEX_ID

FileArgument = Annotated[
    str, PATH, typer.Argument(metavar="FILE", help="An export, gzipped or not, or - for standard input.")
]


def open_input(name: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")


@contextmanager
def log_file(name: str) -> Iterator[BinaryIO]:
    """Open a log, and turn any error in reading it into a one-line message that names the file."""
    shown = "standard input" if name == "-" else plain(name)
    try:
        with open_input(name) as stream:
            yield stream
    except OSError as error:
        raise OperatorError(f"cannot read {shown}: {error.strerror or error}") from error
    except sqlite3.OperationalError as error:
        raise OperatorError(
            f"cannot keep notes on {shown} in the temporary folder (TMPDIR): {error}"
        ) from error
    except LogError as error:
        raise OperatorError(f"{shown}: {error}") from error


def is_game_id(source: str) -> bool:
    """For an argument that names a game or a file. A file that has such a name comes first."""
    return bool(HEX_ID.fullmatch(source.lower())) and not Path(source).is_file()


def game_in_file(name: str, game_id: str | None, *, verify: bool = False) -> Replay:
    """The game in an export, or the one that --game names in a backup."""
    with log_file(name) as stream:
        try:
            return read_game(stream, game_id=game_id and game_id.lower(), verify=verify)
        except GameNotNamed as error:
            raise LogError(f"{error} with --game GAME_ID") from error
