"""Opens the log file that a command is given."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from femhundre_services.store.errors import OperatorError

FileArgument = Annotated[
    str, typer.Argument(metavar="FILE", help="An export, gzipped or not, or - for standard input.")
]


@contextmanager
def log_file(name: str) -> Iterator[BinaryIO]:
    """What goes wrong while the file is read becomes one line that names it."""
    from femhundre_log import LogError
    from femhundre_log.story import plain

    shown = "standard input" if name == "-" else plain(name)
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OperatorError(f"cannot read {shown}: {error.strerror or error}") from error
    except sqlite3.OperationalError as error:
        raise OperatorError(
            f"cannot keep notes on {shown} in the temporary folder (TMPDIR): {error}"
        ) from error
    except LogError as error:
        raise OperatorError(f"{shown}: {error}") from error
