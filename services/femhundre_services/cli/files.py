"""Opens the log files that a command is given."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from femhundre_log import LogError, Replay, read_game
from femhundre_log.errors import GameNotNamed
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.story import plain
from femhundre_log.files.verifying import SoundGame, sound_game
from femhundre_services.cli.values import PATH
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.keys import HEX_ID

FileArgument = Annotated[
    str, PATH, typer.Argument(metavar="FILE", help="An export, gzipped or not, or - for standard input.")
]


_ENDINGS = (".jsonl", ".jsonl.gz")


class BadFile(OperatorError):
    """A file cannot be read, or cannot be trusted as a whole."""


def open_input(name: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")


def shown(name: str) -> str:
    return "standard input" if name == "-" else plain(name)


@contextmanager
def log_file(name: str) -> Iterator[BinaryIO]:
    """Open a log, and turn any error in reading it into a one-line message that names the file."""
    with errors_of(name), open_input(name) as stream:
        yield stream


@contextmanager
def errors_of(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadFile(f"cannot read {shown(name)}: {error.strerror or error}") from error
    except sqlite3.OperationalError as error:
        raise OperatorError(
            f"cannot keep notes on {shown(name)} in the temporary folder (TMPDIR): {error}"
        ) from error
    except LogError as error:
        raise BadFile(f"{shown(name)}: {error}") from error


def files_among(names: list[str]) -> list[str]:
    """Each once. A folder stands for the logs in it, by name."""
    return list(dict.fromkeys(file for name in names for file in _files_for(name)))


def _files_for(name: str) -> list[str]:
    if name == "-" or not os.path.isdir(name):  # noqa: PTH112 Path.is_dir can raise
        return [name]
    try:
        files = sorted(file for file in Path(name).iterdir() if not file.name.startswith("."))
    except OSError as error:
        raise BadFile(f"cannot read {shown(name)}: {error.strerror}") from error
    if logs := [str(file) for file in files if file.name.lower().endswith(_ENDINGS)]:
        return logs
    raise BadFile(f"the folder {shown(name)} has no file whose name ends in {' or '.join(_ENDINGS)}")


def holds_one_game(name: str) -> bool:
    """By its header. False for a pipe or a descriptor too, which another process cannot read afterwards."""
    with suppress(BadFile, OSError):
        if name != "-" and not name.startswith(("/dev/fd/", "/proc/")) and Path(name).is_file():
            with log_file(name) as stream:
                return not ExportFile(stream).is_backup
    return False


def sound_game_in(name: str) -> SoundGame | BadFile:
    try:
        with log_file(name) as stream:
            return sound_game(ExportFile(stream).single_game(), unrated=True)
    except BadFile as error:
        return error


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
