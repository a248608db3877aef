"""One run of `femhundre play`: its screen, who is playing, and word of outages."""

import getpass
import sys
import time
import unicodedata
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass

from rich.text import Text

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_log.story import plain

from ..client import Client
from ..errors import FemhundreError
from .choices import Wishes
from .keyboard import open_keyboard
from .menu import Menu
from .pipe import Pipe
from .screen import Scene, Screen
from .text import trouble
from .tokens import TokenFile

# Shorter outages, such as a replica's restart, pass without a word.
QUIET_SECONDS = 2.0
# Failures that are further apart than this belong to different outages.
OUTAGE_GAP_SECONDS = 15.0

WHY_REFUSED = "it was replaced, or the server has another store"
WAY_BACK = "Get that player back with --token NEW_TOKEN (the operator can issue one)"


@dataclass(frozen=True, slots=True)
class Login:
    tokens: TokenFile
    name: str | None
    token: str | None


def open_screen() -> AbstractAsyncContextManager[Screen]:
    is_a_person = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    return open_keyboard() if is_a_person else nullcontext(Pipe())


def outage_teller(screen: Screen) -> Callable[[FemhundreError], None]:
    """For a client's `on_retry`: says once for each outage why nothing is happening."""
    began = last = -OUTAGE_GAP_SECONDS
    told = False

    def hear(_: FemhundreError) -> None:
        nonlocal began, last, told
        now = time.monotonic()
        if now - last >= OUTAGE_GAP_SECONDS:
            began, told = now, False
        last = now
        if now - began >= QUIET_SECONDS and not told:
            told = True
            screen.say(Text("The server does not answer. Trying until it does; Ctrl-C leaves.", "yellow"))

    return hear


async def play(server: Client, login: Login, first: str | None, wishes: Wishes, screen: Screen) -> None:
    """Show the menu, or do only what its line `first` would."""
    me = await _sign_in(server, login, screen)
    player = await me.player()
    assert me.token
    login.tokens.remember(me.token)
    menu = Menu(me, player, wishes, screen)
    await (menu.run() if first is None else menu.obey(first))


async def _sign_in(server: Client, login: Login, screen: Screen) -> Client:
    """The last player used here that has the name asked for, or any name; failing that, a new one.

    When the last player's token is refused, only a name that is asked for leads to another player.
    """
    if login.token:
        return server.sign_in(login.token)
    any_refused = False
    for me in map(server.sign_in, login.tokens.tokens()):
        try:
            player = await me.player()
        except FemhundreError as error:
            if error.reason != ErrorReason.TOKEN_INVALID:
                raise
            if login.name is None:
                raise ValueError(
                    f"the server no longer accepts your remembered token: {WHY_REFUSED}. "
                    f"{WAY_BACK}, or play as someone else with --name NAME"
                ) from None
            any_refused = True
        else:
            if login.name is None or _folded(player.name) == _folded(login.name):
                return me
    if login.name is None:
        return await _ask_name(server, screen)
    me = await server.sign_up(login.name)
    if any_refused:
        notice = (
            f"{plain(login.name)} is a new player. "
            f"The server no longer accepts one of your remembered tokens: {WHY_REFUSED}. {WAY_BACK}."
        )
        screen.say(Text(notice, "yellow"))
    return me


async def _ask_name(server: Client, screen: Screen) -> Client:
    login = "Player"
    with suppress(KeyError, OSError):
        login = getpass.getuser()
    if not screen.interactive:
        return await server.sign_up(login)
    screen.scene = Scene(
        lambda: Text(f"Welcome to Fem hundre. What is your name? (Enter for {plain(login)})")
    )
    while True:
        try:
            return await server.sign_up(await screen.read() or login)
        except FemhundreError as error:
            if error.reason != ErrorReason.INVALID_REQUEST:
                raise
            screen.say(trouble(error))


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
