"""`femhundre players`: find players, change one, ban one, or let one back in."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.admin_pb2 import Member, SecretLink
from femhundre.v1.erasure_pb2 import Erasure
from femhundre_log.files.story import plain
from femhundre_services.cli.links import UrlOption, warn_if_local
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.output import print_error, print_list, report
from femhundre_services.cli.personal import OutputOption, YesOption, confirm_erasure, save_download
from femhundre_services.cli.place import Place, StorePlace, with_place, with_store
from femhundre_services.cli.players import members_called, the_member
from femhundre_services.cli.values import NUMBER

if TYPE_CHECKING:
    from femhundre_client import Client
    from femhundre_services.runtime.process import Process

commands = typer.Typer()
_players = typer.Typer(no_args_is_help=True, help="Find players, change one, ban one, or let one back in.")
commands.add_typer(_players, name="players")

PlayerArgument = Annotated[
    str,
    typer.Argument(metavar="PLAYER", help="A player's id, or their name or user name if nobody shares it."),
]


def _marks(member: Member) -> list[str]:
    marks = {
        "admin": member.role == ROLE_ADMIN,
        "banned": member.HasField("ban_time"),
        "bot": member.bot_player,
    }
    return [mark for mark, applies in marks.items() if applies]


def _shown(member: Member) -> dict[str, object]:
    shown: dict[str, object] = {"player_id": member.player_id, "name": member.name}
    if member.ban_withdrew_invitation:
        shown["withdrawn_invitation_id"] = member.invitation_id
    return shown | dict.fromkeys(_marks(member), True)


def _as_line(member: Member) -> str:
    """A name holds no two spaces in a row, so it cannot pass for a mark."""
    return "  ".join([member.player_id, member.name, *(f"[{mark}]" for mark in _marks(member))])


def _change(place: Place, player: str, change: Callable[["Client", str], Awaitable[Member]]) -> Member:
    """Also tells an operator who has just left the club with no admin."""

    async def work(client: "Client") -> Member:
        before = await the_member(client, player)
        member = await change(client, before.player_id)
        was_admin = place.server is None and before.role == ROLE_ADMIN and not before.HasField("ban_time")
        if was_admin and all([each.HasField("ban_time") async for each in client.admin.members(admins=True)]):
            print("No admin is left. Make one with `femhundre players role PLAYER admin`.", file=sys.stderr)
        return member

    return place.call(work)


@_players.command("list")
@with_place
def list_(
    place: Place,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only players of this name.")] = None,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Only names and user names with this text.")
    ] = "",
    admins: Annotated[bool, typer.Option("--admins", help="Only admins.")] = False,
    banned: Annotated[bool, typer.Option("--banned", help="Only banned players.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List players by name, with their ids."""
    check_text({"the text to search for": search, "the player's name": name})

    async def find(client: "Client") -> list[Member]:
        found = client.admin.members(search or name or "", admins=admins, banned=banned)
        called = None if name is None else await members_called(client, name)
        return [each async for each in found if called is None or each.player_id in called]

    print_list(place.call(find), _shown if as_json else None, _as_line, "No players found.")


@_players.command()
@with_place
def rename(
    place: Place,
    player: PlayerArgument,
    name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="The name from now on.")],
    as_json: JsonOption = False,
) -> None:
    """Give a player another name. Games that have started keep the old one."""
    check_text({"the new name": name})
    member = _change(place, player, lambda client, player_id: client.admin.rename(player_id, name))
    report(as_json, _shown(member), f"Player {member.player_id} is now {member.name}.")


@_players.command()
@with_place
def role(
    place: Place,
    player: PlayerArgument,
    role: Annotated[
        Literal["admin", "member"], typer.Argument(case_sensitive=False, help="What they are from now on.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Make a player an admin, or a plain member."""
    value, words = (ROLE_ADMIN, "an admin") if role == "admin" else (ROLE_MEMBER, "a member")
    member = _change(place, player, lambda client, player_id: client.admin.set_role(player_id, value))
    report(as_json, _shown(member), f"{member.name} is {words}.")


@_players.command()
@with_place
def ban(
    place: Place,
    player: PlayerArgument,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What the player is told.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Shut a player out until `unban`. They leave their tables, and stand-ins play their games."""
    check_text({"the reason": reason})
    member = _change(place, player, lambda client, player_id: client.admin.ban(player_id, reason))
    sentence = f"{member.name} is banned."
    if member.ban_withdrew_invitation:
        sentence += (
            f" The invitation that they came by, {member.invitation_id}, is withdrawn."
            " Others who were to use it need a new one."
        )
    report(as_json, _shown(member), sentence)


@_players.command()
@with_place
def unban(place: Place, player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Lift a player's ban. Their devices work again."""
    member = _change(place, player, lambda client, player_id: client.admin.lift_ban(player_id))
    report(as_json, _shown(member), f"{member.name} is not banned.")


@_players.command()
@with_place
def bot(
    place: Place,
    player: PlayerArgument,
    undo: Annotated[bool, typer.Option("--undo", help="Take the mark away.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Mark a player as a program's. The queue then seats it only with those who ask."""
    member = _change(place, player, lambda client, player_id: client.admin.set_bot_mark(player_id, not undo))
    report(as_json, _shown(member), f"{member.name} is {'not ' * undo}marked as a bot.")


@_players.command()
@with_store
def token(place: StorePlace, player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Issue a player a new token, and print it. All their devices are signed out."""
    from femhundre_services.accounts.members.feature import Members
    from femhundre_services.operations.in_process import OperatorCall, operator_client

    async def issue(process: "Process") -> tuple[Member, str]:
        member = await the_member(operator_client(process), player)
        return member, await process.one(Members).issue_token(OperatorCall(process), member.player_id)

    member, issued = place.on_store(issue)
    if not as_json:
        print(f"The new token of player {member.player_id}, which cannot be shown again:", file=sys.stderr)
    report(as_json, _shown(member) | {"token": issued}, issued)


@_players.command()
@with_place
def link(
    place: Place,
    player: PlayerArgument,
    hours: Annotated[
        int, NUMBER, typer.Option(min=1, max=720, metavar="N", help="For how long it works.")
    ] = 24,
    url: UrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs a player in once, and lets them choose a new password."""
    check_text({"the page's address": url})

    async def issue(client: "Client") -> tuple[Member, SecretLink]:
        member = await the_member(client, player)
        return member, await client.admin.sign_in_link(member.player_id, hours=hours, page_url=url or "")

    member, issued = place.call(issue)
    warn_if_local(issued.url, url)
    if not as_json:
        print(
            plain(f"Whoever opens this within {hours} h is signed in as {member.name}, once:"),
            file=sys.stderr,
        )
    report(
        as_json, _shown(member) | {"link": issued.url, "expires": issued.expires.ToJsonString()}, issued.url
    )


@_players.command()
@with_place
def download(place: Place, player: PlayerArgument, output: OutputOption = None) -> None:
    """Print all that is kept about a player, as JSON."""

    async def work(client: "Client") -> str:
        return await client.admin.download((await the_member(client, player)).player_id)

    save_download(place.call(work), output)


@_players.command()
@with_place
def erase(place: Place, player: PlayerArgument, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Erase a player's names, password and devices for good. They resign their open games."""
    # Asked between two visits, so that the store is not held while someone thinks.
    if not yes:
        member = place.call(lambda client: the_member(client, player))
        confirm_erasure(member.name, player := member.player_id)

    async def work(client: "Client") -> Erasure:
        player_id = (await the_member(client, player)).player_id
        erasure = await client.admin.erase(player_id)
        print(f"Erasing player {player_id}. If this is cut short, the server finishes it.", file=sys.stderr)
        while not (erasure.finished or erasure.warnings):
            await asyncio.sleep(1 if place.server else 0)
            erasure = await client.admin.erase(player_id)
        return erasure

    erasure = place.call(work)
    for warning in erasure.warnings:
        print_error(warning)
    if as_json or erasure.finished:
        report(as_json, erasure, f"Player {erasure.player_id} is erased.")
    raise typer.Exit(0 if erasure.finished else 1)
