"""`femhundre account`: a player's password and devices, from the terminal."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_log.files.story import plain
from femhundre_services.cli.links import UrlOption, print_qr_code, warn_if_local
from femhundre_services.cli.options import check_text
from femhundre_services.cli.personal import OutputOption, YesOption, confirm_erasure, save_download
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()
_account = typer.Typer(no_args_is_help=True, help="Your password, your devices, and what is kept about you.")
commands.add_typer(_account, name="account")

_UserNameArgument = Annotated[str, typer.Argument(metavar="USER_NAME", help="The name to sign in with.")]


def _read_password(prompt: str, *, twice: bool = False) -> str:
    """Never an argument, which other users and the shell's history would see. A script pipes it in."""
    if sys.stdin.isatty():
        password: str = typer.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")
    check_text({"the password": password})
    return password


@_account.command()
@with_server
def show(server: Server) -> None:
    """Show who you are, the devices that are signed in, and the links that could sign in another."""

    async def work(me: "Client") -> None:
        player, account = await me.player(), await me.account()
        print(f"{plain(player.name)}{' (bot)' * player.bot_player}, player {player.player_id}")
        print(f"User name: {plain(account.user_name) or 'none. Set one with `femhundre account password`'}")
        for device in account.devices:
            since = (
                f", since {device.signed_in.ToDatetime():%Y-%m-%d}" if device.HasField("signed_in") else ""
            )
            name = plain(device.name) or "Unnamed"
            marks = " (this one)" * device.current + " (limited)" * device.limited
            print(f"{device.device_id}  {name}{since}{marks}")
            if device.HasField("link_expires"):
                print(f"  Its link is unused, and works until {device.link_expires.ToDatetime():%H:%M} UTC.")
        if account.HasField("pending_link"):
            pending = account.pending_link
            print(
                f"A sign-in link from {plain(pending.admin_name) or 'the operator'} is unused, and works "
                f"until {pending.expires.ToDatetime():%Y-%m-%d %H:%M} UTC. Setting a password ends it."
            )

    server.call_signed_in(work)


@_account.command()
@with_server
def password(server: Server, user_name: _UserNameArgument) -> None:
    """Set or change your user name and password. Piped in, the current password (if any) comes first."""
    check_text({"the user name": user_name})

    async def work(me: "Client") -> None:
        before = await me.account()
        current = _read_password("Current password") if before.needs_current_password else ""
        new = _read_password("New password", twice=True)
        account = await me.set_password(user_name, new, current_password=current)
        if before.user_name:
            print("Your password is changed.")
        print(f"You can now sign in anywhere as {plain(account.user_name)}.")
        if len(account.devices) < len(before.devices):
            print("Your other devices are signed out.")

    server.call_signed_in(work)


@_account.command()
@with_server
def link(server: Server, url: UrlOption = None) -> None:
    """Print a link and a QR code with which to play on one more device."""
    check_text({"the page's address": url})
    made = server.call_signed_in(lambda me: me.own_link(page_url=url or ""))
    warn_if_local(made.url, url)
    print("Whoever opens this within ten minutes plays as you. It works once:", file=sys.stderr)
    print(made.url)
    if sys.stdout.isatty():
        print_qr_code(made.url)


@_account.command("sign-in")
@with_server
def sign_in(
    server: Server,
    who: Annotated[
        str, typer.Argument(metavar="USER_NAME_OR_LINK", help="Your user name, or a sign-in link.")
    ],
) -> None:
    """Sign this terminal in. `femhundre play` then plays as that player."""
    from femhundre_client.terminal.session import DEVICE_NAME

    check_text({"the user name or link": who})

    async def work(client: "Client") -> None:
        server.tokens.tokens()  # a damaged file is reported before the link is used up
        if "/" in who:
            me = await client.sign_in_with_link(who, device_name=DEVICE_NAME)
        else:
            me = await client.sign_in_with_password(who, _read_password("Password"), device_name=DEVICE_NAME)
        assert me.token
        server.tokens.remember(me.token)
        print(f"Signed in as {plain((await me.player()).name)}.")

    server.call(work)


@_account.command("sign-out")
@with_server
def sign_out(
    server: Server,
    device_id: Annotated[
        str | None, typer.Argument(metavar="[DEVICE_ID]", help="A device that `account show` lists.")
    ] = None,
    others: Annotated[bool, typer.Option("--others", help="Every device but this one.")] = False,
) -> None:
    """Sign out one device, or all the others."""
    if others == (device_id is not None):
        raise OperatorError("name either a device's id or --others")

    async def work(me: "Client") -> None:
        account = await me.account()
        if device_id is None:
            await server.tokens.sign_out_others(me)
            return print("Your other devices are signed out.")
        device = next((each for each in account.devices if each.device_id == device_id.lower()), None)
        if device is None:
            raise OperatorError("no device of yours has that id: see `femhundre account show`")
        if device.current and not account.user_name:
            raise OperatorError("you could not sign in again: first use `femhundre account password`")
        await me.sign_out_device(device.device_id)
        print("The device is signed out.")

    server.call_signed_in(work)


@_account.command()
@with_server
def bot(server: Server) -> None:
    """Mark your player as a program's. Only the server's operator can undo it."""
    print(f"{plain(server.call_signed_in(lambda me: me.mark_as_bot()).name)} is marked as a bot.")


@_account.command()
@with_server
def download(server: Server, output: OutputOption = None) -> None:
    """Print all that the server keeps about you, as JSON."""
    save_download(server.call_signed_in(lambda me: me.download_account()), output)


@_account.command()
@with_server
def erase(server: Server, yes: YesOption = False) -> None:
    """Erase your names, password and devices for good. You resign your open games."""
    from femhundre_client import ErrorReason, FemhundreError

    async def work(me: "Client") -> None:
        try:
            player, needs_password = await me.player(), (await me.account()).needs_current_password
            player_id, name = player.player_id, player.name
        except FemhundreError as error:
            if error.reason != ErrorReason.PLAYER_BANNED:
                raise
            # The download is all that a banned player may read.
            record = json.loads(await me.download_account())["records"][-1]
            player_id, name, needs_password = (
                record["playerId"],
                record["name"],
                record["account"]["userName"],
            )
        if not yes:
            confirm_erasure(name, player_id)
        await me.erase_account(
            player_id, current_password=_read_password("Password") if needs_password else ""
        )
        print("You are erased. Your name is gone from the server within a minute.")
        assert me.token
        server.tokens.forget(me.token)

    server.call_signed_in(work)
