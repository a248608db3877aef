"""One run of `femhundre play`: opens the screen, signs the player in and reports outages."""

import asyncio
import getpass
import platform
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from rich.text import Text

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_log.files.names import folded
from femhundre_log.files.story import plain

from ..client import Client
from ..errors import FemhundreError
from .inbox import ERASED, Inbox
from .keyboard import open_keyboard
from .menu import Menu
from .options import PlayOptions
from .pipe import PipeScreen
from .screen import Scene, Screen
from .text import error_line
from .tokens import TokenFile

# Shorter outages, such as a replica's restart, are not reported.
QUIET_SECONDS = 2.0
# Failures that are further apart than this belong to different outages.
OUTAGE_GAP_SECONDS = 15.0

WHY_REFUSED = "this device was signed out, or the server has another store"
HOW_TO_RECOVER = (
    "Get that player back with `femhundre account sign-in`, "
    "or with --token NEW_TOKEN (the operator can issue one)"
)
DEVICE_NAME = f"Terminal · {platform.system()}"


@dataclass(frozen=True, slots=True)
class Login:
    tokens: TokenFile
    name: str | None
    token: str | None
    invitation: str = ""


def open_screen() -> AbstractAsyncContextManager[Screen]:
    is_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    return open_keyboard() if is_terminal else nullcontext(PipeScreen())


def outage_notifier(screen: Screen) -> Callable[[FemhundreError], None]:
    """An `on_retry` callback that prints one notice for each outage."""
    began = last = -OUTAGE_GAP_SECONDS
    told = False

    def on_retry(_: FemhundreError) -> None:
        nonlocal began, last, told
        now = time.monotonic()
        if now - last >= OUTAGE_GAP_SECONDS:
            began, told = now, False
        last = now
        if now - began >= QUIET_SECONDS and not told:
            told = True
            screen.say(Text("The server does not answer. Trying until it does; Ctrl-C leaves.", "yellow"))

    return on_retry


async def play(server: Client, login: Login, first: str | None, options: PlayOptions, screen: Screen) -> None:
    """Show the menu or, if `first` is given, run only that menu command."""
    login.tokens.back(server)
    me = await _sign_in(server, login, screen)
    player = await me.player()
    assert me.token
    login.tokens.remember(me.token)
    inbox = Inbox(me, player, screen, login.tokens.cursor_file(player.player_id))
    menu = Menu(me, inbox, options, screen)
    if first is not None:
        inbox.way = "In the menu of `femhundre play`, type"
    # A script that plays one game must not use up the notices of the person who ran it.
    following = asyncio.create_task(inbox.follow()) if first is None or screen.interactive else None
    try:
        await (menu.run() if first is None else menu.run_command(first))
    finally:
        if following:
            following.cancel()


async def _sign_in(server: Client, login: Login, screen: Screen) -> Client:
    """Sign in as the most recent saved player (with the given name, if there is one), or else sign up.

    If the most recent token is refused and no name was given, fail rather than switch to another player.
    """
    if login.token:
        return server.sign_in(login.token.strip())
    any_refused = False
    for me in map(server.sign_in, login.tokens.tokens()):
        try:
            player = await me.player()
        except FemhundreError as error:
            if error.reason != ErrorReason.TOKEN_INVALID:
                raise
            if await server.is_erased(me.token or ""):
                if login.name is None:
                    raise ValueError(ERASED) from None
                continue
            if login.name is None:
                raise ValueError(
                    f"the server no longer accepts your remembered token: {WHY_REFUSED}. "
                    f"{HOW_TO_RECOVER}, or play as someone else with --name NAME"
                ) from None
            any_refused = True
        else:
            if login.name is None or folded(player.name) == folded(login.name):
                return me
    if not login.tokens.tokens() and (others := login.tokens.others_on_this_port()):
        notice = (
            f"You have no player at this address, but one at {plain(others[0])}. "
            f"If that is the same server, leave and use --server {plain(others[0])}."
        )
        screen.say(Text(notice, "yellow"))
    sign_up = partial(_sign_up, server, login.invitation)
    if login.name is None:
        if login.invitation:
            await server.check_invitation(login.invitation)
        return await _ask_name(sign_up, screen)
    me = await sign_up(login.name)
    if any_refused:
        notice = (
            f"{plain(login.name)} is a new player. "
            f"The server no longer accepts one of your remembered tokens: {WHY_REFUSED}. {HOW_TO_RECOVER}."
        )
        screen.say(Text(notice, "yellow"))
    return me


async def _sign_up(server: Client, invitation: str, name: str) -> Client:
    try:
        return await server.sign_up(name, invitation=invitation, device_name=DEVICE_NAME)
    except FemhundreError as error:
        if error.reason != ErrorReason.MEMBERS_ONLY:
            raise
        raise ValueError(
            "this server is for members only: sign up with --invitation LINK, "
            "or sign in with `femhundre account sign-in`"
        ) from None


async def _ask_name(sign_up: Callable[[str], Awaitable[Client]], screen: Screen) -> Client:
    login = "Player"
    with suppress(KeyError, OSError):
        login = getpass.getuser()
    if not screen.interactive:
        return await sign_up(login)
    screen.scene = Scene(
        lambda: Text(f"Welcome to Fem hundre. What is your name? (Enter for {plain(login)})")
    )
    while True:
        try:
            return await sign_up(await screen.read() or login)
        except FemhundreError as error:
            if error.reason != ErrorReason.INVALID_REQUEST:
                raise
            screen.say(error_line(error))
