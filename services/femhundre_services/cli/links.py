"""Shows the links at which others can join or sign in."""

import sys
from contextlib import suppress
from typing import Annotated

import segno
import typer

from femhundre_services.cli.values import STRIPPED

UrlOption = Annotated[
    str | None,
    STRIPPED,
    typer.Option(
        "--url", metavar="URL", help="The page's address. Default: FEMHUNDRE_PUBLIC_URL, or the running one."
    ),
]


def warn_if_local(link: str, asked_url: str | None) -> None:
    if not asked_url and "://127.0.0.1:" in link:
        print("This link works only on this machine. Name the page's address with --url.", file=sys.stderr)


def print_qr_code(url: str) -> None:
    with suppress(UnicodeEncodeError):  # a terminal without block characters still has the address
        "█▀▄".encode(sys.stdout.encoding)
        segno.make_qr(url).terminal(compact=True, border=2)
    sys.stdout.flush()


def print_invitation(url: str) -> None:
    print(f"\nOthers can join at {url}")
    print_qr_code(url)
