"""Shows the address at which others can join."""

import sys
from contextlib import suppress

import segno


def print_invitation(url: str) -> None:
    print(f"\nOthers can join at {url}")
    with suppress(UnicodeEncodeError):  # a terminal without block characters still has the address
        segno.make_qr(url).terminal(compact=True, border=2)
    sys.stdout.flush()
