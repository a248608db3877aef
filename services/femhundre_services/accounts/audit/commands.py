"""`femhundre audit`: what admins and operators have done."""

import json
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import AnyClub, Place, with_club, with_place
from femhundre_services.cli.values import NUMBER

if TYPE_CHECKING:
    from femhundre.v1.admin_pb2 import NamedAuditEntry

commands = typer.Typer()


def _as_object(named: "NamedAuditEntry") -> dict[str, object]:
    from femhundre.v1.account_pb2 import Role
    from femhundre.v1.audit_pb2 import Act

    entry = named.entry
    act = (
        Act.Name(entry.act).removeprefix("ACT_").lower() if entry.act in Act.values() else f"act_{entry.act}"
    )
    fields = {
        "time": entry.time.ToJsonString(),
        "act": act,
        "actor_id": entry.actor_id,
        "actor_name": named.actor_name,
        "player_id": entry.player_id,
        "player_name": named.player_name,
        "game_id": entry.game_id,
        "invitation_id": entry.invitation_id,
        "season_id": entry.season_id,
        "season_name": named.season_name,
        "role": entry.role
        and entry.role in Role.values()
        and Role.Name(entry.role).removeprefix("ROLE_").lower(),
        "unconfirmed": entry.unconfirmed,
    }
    return {name: value for name, value in fields.items() if value}


def _as_line(named: "NamedAuditEntry") -> str:
    from femhundre_log.files.story import plain

    entry, fields = named.entry, _as_object(named)
    # The id stops a player who is called "operator", or as another is, from passing for them.
    player = entry.player_id and f"{named.player_name} #{entry.player_id[:6]}"
    season = entry.season_id and f"{named.season_name} #{entry.season_id[:6]}".lstrip()
    actor = f"{named.actor_name} #{entry.actor_id[:6]}" if entry.actor_id else "an operator"
    parts = [
        f"{entry.time.ToDatetime():%Y-%m-%d %H:%M:%S} UTC",
        " ".join([*str(fields["act"]).split("_"), str(fields.get("role", ""))]).strip(),
        player or entry.game_id or entry.invitation_id or season,
        f"withdrew invitation {entry.invitation_id}" if player and entry.invitation_id else "",
        f"by {actor}",
        "UNCONFIRMED" * entry.unconfirmed,
    ]
    return plain("  ".join(filter(None, parts)))


@commands.command()
@with_place
def audit(
    place: Place,
    last: Annotated[
        int | None, NUMBER, typer.Option(min=1, metavar="N", help="Only the latest N acts.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List what admins and operators have done, oldest first, with the names that players have now."""

    async def read(club: AnyClub) -> list["NamedAuditEntry"]:
        found = []
        async with aclosing(club.audit_log()) as entries:
            async for entry in entries:
                found.append(entry)
                if len(found) == last:
                    break
        return found[::-1]

    found = with_club(place, read)
    if as_json:
        print("[" + ",\n".join(json.dumps(_as_object(entry)) for entry in found) + "]")
    else:
        print("\n".join(map(_as_line, found)) or "The audit log is empty.")
