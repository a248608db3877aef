"""`femhundre audit`: what admins and operators have done."""

from typing import Annotated, Any

import typer

from femhundre.v1.account_pb2 import Role
from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre.v1.audit_pb2 import Act
from femhundre.v1.setup_pb2 import Occupant
from femhundre_log.files.names import seat_names
from femhundre_log.wire.lists import first
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.output import print_list
from femhundre_services.cli.place import Place, with_place
from femhundre_services.cli.values import NUMBER

commands = typer.Typer()


def _as_object(named: NamedAuditEntry) -> dict[str, Any]:
    """With the id and the name of whoever acted, and of each thing that the act was done to."""
    entry = named.entry
    act = (
        Act.Name(entry.act).removeprefix("ACT_").lower() if entry.act in Act.values() else f"act_{entry.act}"
    )
    fields = {"time": entry.time.ToJsonString(), "act": act}
    for field, value in entry.ListFields():
        if field.name.endswith("_id") and field.name != "entry_id":
            name_field = field.name.replace("_id", "_name")
            fields |= {field.name: value, name_field: getattr(named, name_field, "")}
    role = entry.role and entry.role in Role.values() and Role.Name(entry.role).removeprefix("ROLE_").lower()
    # A pad's seat has no name once it has been removed.
    players = seat_names(
        who if who.name else Occupant(name=f"Player {seat}") for seat, who in enumerate(named.seats, 1)
    )
    shown = fields | {"players": players, "role": role, "unconfirmed": entry.unconfirmed}
    return {name: value for name, value in shown.items() if value}


def _as_line(named: NamedAuditEntry) -> str:
    def shown(kind: str) -> str:
        """The id stops a player who is called "operator", or as another is, from passing for them."""
        name, whole_id = getattr(named, f"{kind}_name", None), str(fields[f"{kind}_id"])
        return whole_id if name is None else f"{name} #{whole_id[:6]}".lstrip()

    entry, fields = named.entry, _as_object(named)
    subjects = [name.removesuffix("_id") for name in fields if name.endswith("_id") and name != "actor_id"]
    parts = [
        f"{entry.time.ToDatetime():%Y-%m-%d %H:%M:%S} UTC",
        " ".join([*fields["act"].split("_"), fields.get("role", "")]).strip(),
        *map(shown, subjects[:1]),
        ", ".join(fields.get("players", ())),
        *(f"withdrew {kind} {shown(kind)}" for kind in subjects[1:]),
        f"by {shown('actor') if entry.actor_id else 'an operator'}",
        "UNCONFIRMED" * entry.unconfirmed,
    ]
    return "  ".join(filter(None, parts))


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
    found = place.call(lambda client: first(last, client.admin.audit_log()))
    print_list(found[::-1], _as_object if as_json else None, _as_line, "The audit log is empty.")
