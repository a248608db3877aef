"""What `femhundre account` and `femhundre players` share for downloading and erasing a player."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from femhundre_log.files.story import plain
from femhundre_services.cli.values import PATH
from femhundre_services.store.errors import OperatorError

YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
OutputOption = Annotated[
    Path | None,
    PATH,
    typer.Option("--output", "-o", metavar="FILE", help="A new file, in place of standard output."),
]
_WORD = "erase"


def confirm_erasure(name: str, player_id: str) -> None:
    who = f"{plain(name)} (player {player_id})"
    if not sys.stdin.isatty():
        raise OperatorError(f"this would erase {who} for good: add --yes to go ahead")
    print(f"This erases {who} for good, and resigns their open games.", file=sys.stderr)
    if typer.prompt(f"Type {_WORD} to confirm", "", show_default=False, err=True).strip().lower() != _WORD:
        raise OperatorError("nobody was erased")


def save_download(text: str, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        output.expanduser().touch(0o600, exist_ok=False)
        output.expanduser().write_bytes(text.encode())
    except OSError as error:
        raise OperatorError(f"cannot write {output}: {error.strerror}") from None
