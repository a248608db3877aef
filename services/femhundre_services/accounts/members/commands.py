"""`femhundre players`: find players, change one, ban one, or let one back in."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.erasure import OutputOption, YesOption, confirm_erasure, save_download
from femhundre_services.cli.links import UrlOption, warn_if_local
from femhundre_services.cli.options import ArchiveOption, DataOption, JsonOption, RedisOption, check_text
from femhundre_services.cli.place import (
    AnyClub,
    Place,
    PlayerArgument,
    as_operator,
    members_called,
    the_player_id,
    with_club,
    with_place,
)
from femhundre_services.cli.values import NUMBER

if TYPE_CHECKING:
    from femhundre.v1.admin_pb2 import Member, SecretLink
    from femhundre.v1.erasure_pb2 import Erasure
    from femhundre_services.accounts.members.feature import Club

commands = typer.Typer()
_players = typer.Typer(no_args_is_help=True, help="Find players, change one, ban one, or let one back in.")
commands.add_typer(_players, name="players")


class RoleName(StrEnum):
    ADMIN = "admin"
    MEMBER = "member"


def _marks(member: "Member") -> list[str]:
    from femhundre.v1.account_pb2 import ROLE_ADMIN

    marks = {
        "admin": member.role == ROLE_ADMIN,
        "banned": member.HasField("ban_time"),
        "bot": member.bot_player,
    }
    return [mark for mark, applies in marks.items() if applies]


def _shown(member: "Member") -> dict[str, object]:
    shown: dict[str, object] = {"player_id": member.player_id, "name": member.name}
    if member.ban_withdrew_invitation:
        shown["withdrawn_invitation_id"] = member.invitation_id
    return shown | dict.fromkeys(_marks(member), True)


def _change(place: Place, player: str, change: Callable[[AnyClub, str], Awaitable["Member"]]) -> "Member":
    """Also tells an operator who has just left the club with no admin."""
    from femhundre.v1.account_pb2 import ROLE_ADMIN

    async def working_admins(club: AnyClub) -> bool:
        admins = [each async for each in club.members(admins=True)]
        return any(each.role == ROLE_ADMIN and not each.HasField("ban_time") for each in admins)

    async def work(club: AnyClub) -> "Member":
        player_id = await the_player_id(club, player)
        had_admin = place.server is None and await working_admins(club)
        member = await change(club, player_id)
        if had_admin and not await working_admins(club):
            print("No admin is left. Make one with `femhundre players role PLAYER admin`.", file=sys.stderr)
        return member

    return with_club(place, work)


def _report(member: "Member", sentence: str, as_json: bool) -> None:
    from femhundre_log.files.story import plain

    print(json.dumps(_shown(member)) if as_json else plain(sentence))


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
    from femhundre_log.files.story import plain

    check_text({"the text to search for": search})

    async def find(club: AnyClub) -> list["Member"]:
        found = [each async for each in club.members(search or name or "", admins=admins, banned=banned)]
        called = None if name is None else {each.player_id for each in await members_called(club, name)}
        return [each for each in found if called is None or each.player_id in called]

    found = with_club(place, find)
    if as_json:
        print("[" + ",\n".join(json.dumps(_shown(member)) for member in found) + "]")
        return
    for member in found:
        # A name holds no two spaces in a row, so it cannot pass for a mark.
        print("  ".join([member.player_id, plain(member.name), *(f"[{mark}]" for mark in _marks(member))]))
    if not found:
        print("No players found.")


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
    member = _change(place, player, lambda club, player_id: club.rename(player_id, name))
    _report(member, f"Player {member.player_id} is now {member.name}.", as_json)


@_players.command()
@with_place
def role(
    place: Place,
    player: PlayerArgument,
    role: Annotated[RoleName, typer.Argument(case_sensitive=False, help="What they are from now on.")],
    as_json: JsonOption = False,
) -> None:
    """Make a player an admin, or a plain member."""
    from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER

    value, words = (ROLE_ADMIN, "an admin") if role is RoleName.ADMIN else (ROLE_MEMBER, "a member")
    member = _change(place, player, lambda club, player_id: club.set_role(player_id, value))
    _report(member, f"{member.name} is {words}.", as_json)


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
    member = _change(place, player, lambda club, player_id: club.ban(player_id, reason))
    sentence = f"{member.name} is banned."
    if member.ban_withdrew_invitation:
        sentence += (
            f" The invitation that they came by, {member.invitation_id}, is withdrawn."
            " Others who were to use it need a new one."
        )
    _report(member, sentence, as_json)


@_players.command()
@with_place
def unban(place: Place, player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Lift a player's ban. Their devices work again."""
    member = _change(place, player, lambda club, player_id: club.lift_ban(player_id))
    _report(member, f"{member.name} is not banned.", as_json)


@_players.command()
@with_place
def bot(
    place: Place,
    player: PlayerArgument,
    undo: Annotated[bool, typer.Option("--undo", help="Take the mark away.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Mark a player as a program's. The queue then seats it only with those who ask."""
    member = _change(place, player, lambda club, player_id: club.set_bot_mark(player_id, not undo))
    _report(member, f"{member.name} is {'not ' * undo}marked as a bot.", as_json)


async def _member(club: AnyClub, player: str) -> "Member":
    player_id = await the_player_id(club, player)
    return next(each for each in await members_called(club, player_id) if each.player_id == player_id)


@_players.command()
def token(
    player: PlayerArgument,
    data: DataOption = None,
    redis: RedisOption = None,
    archive: ArchiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Issue a player a new token, and print it. All their devices are signed out."""

    async def issue(club: "Club") -> tuple["Member", str]:
        member = await _member(club, player)
        return member, await club.issue_token(member.player_id)

    member, issued = as_operator(Place(data, redis, archive), issue)
    if as_json:
        print(json.dumps(_shown(member) | {"token": issued}))
    else:
        print(f"The new token of player {member.player_id}, which cannot be shown again:", file=sys.stderr)
        print(issued)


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
    from femhundre_log.files.story import plain

    check_text({"the page's address": url})

    async def issue(club: AnyClub) -> tuple["Member", "SecretLink"]:
        member = await _member(club, player)
        return member, await club.sign_in_link(member.player_id, hours=hours, page_url=url or "")

    member, issued = with_club(place, issue)
    warn_if_local(issued.url, url)
    if as_json:
        print(json.dumps(_shown(member) | {"link": issued.url, "expires": issued.expires.ToJsonString()}))
    else:
        print(
            f"Whoever opens this within {hours} h is signed in as {plain(member.name)}, once:",
            file=sys.stderr,
        )
        print(issued.url)


@_players.command()
@with_place
def download(place: Place, player: PlayerArgument, output: OutputOption = None) -> None:
    """Print all that is kept about a player, as JSON."""

    async def work(club: AnyClub) -> str:
        return await club.download(await the_player_id(club, player))

    save_download(with_club(place, work), output)


@_players.command()
@with_place
def erase(place: Place, player: PlayerArgument, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Erase a player's names, password and devices for good. They resign their open games."""
    from femhundre_services.accounts.erasure.erasing import finished_erasure
    from femhundre_services.accounts.members.feature import Club
    from femhundre_services.cli.output import print_error

    # Asked between two visits, so that the store is not held while someone thinks.
    if not yes:
        member = with_club(place, lambda club: _member(club, player))
        confirm_erasure(member.name, player := member.player_id)

    async def work(club: AnyClub) -> "Erasure":
        player_id = await the_player_id(club, player)
        erasure = await club.erase(player_id)
        print(f"Erasing player {player_id}. If this is cut short, the server finishes it.", file=sys.stderr)
        if isinstance(club, Club):
            return await finished_erasure(club.store, club.settings, player_id)
        while not (erasure.finished or erasure.warnings):
            await asyncio.sleep(1)
            erasure = await club.erase(player_id)
        return erasure

    erasure = with_club(place, work)
    for warning in erasure.warnings:
        print_error(warning)
    if as_json:
        print(
            json.dumps(
                {
                    "player_id": erasure.player_id,
                    "finished": erasure.finished,
                    "warnings": erasure.warnings[:],
                }
            )
        )
    elif erasure.finished:
        print(f"Player {erasure.player_id} is erased.")
    if not erasure.finished:
        raise typer.Exit(1)
