"""`femhundre invite`: make, list and withdraw invitations to a members-only server."""

import json
from typing import Annotated

import typer

from femhundre.v1.admin_pb2 import Invitation, InvitationState
from femhundre_log.wire.lists import first
from femhundre_services.cli.links import UrlOption, print_qr_code, warn_if_local
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.output import print_list, report
from femhundre_services.cli.place import Place, with_place
from femhundre_services.cli.values import NUMBER
from femhundre_services.store.errors import OperatorError

commands = typer.Typer()


def _status(invitation: Invitation) -> str:
    return InvitationState.Name(invitation.state).removeprefix("INVITATION_STATE_").lower().replace("_", " ")


def _as_object(invitation: Invitation) -> dict[str, object]:
    return {
        "invitation_id": invitation.invitation_id,
        "status": _status(invitation),
        "used": invitation.used,
        "uses": invitation.uses,
        "expires": invitation.expires.ToJsonString(),
    }


def _as_line(invitation: Invitation) -> str:
    used = f"used {invitation.used} of {invitation.uses}"
    until = f"until {invitation.expires.ToDatetime():%Y-%m-%d %H:%M} UTC"
    return f"{invitation.invitation_id}  {_status(invitation)}, {used}, {until}"


def _id_in(text: str) -> str:
    """A link that has got into the wrong hands is what one has at hand, and the list does not show it."""
    from femhundre_services.accounts.invitations.records import invitation_id_of
    from femhundre_services.accounts.requests import code_in

    return invitation_id_of(code_in(text)) if "/" in text else text.strip().lower()


@commands.command()
@with_place
def invite(
    place: Place,
    uses: Annotated[
        int, NUMBER, typer.Option(min=1, max=100_000, metavar="N", help="How many may sign up.")
    ] = 1,
    days: Annotated[
        int, NUMBER, typer.Option(min=1, max=3650, metavar="N", help="For how long it works.")
    ] = 7,
    url: UrlOption = None,
    list_all: Annotated[bool, typer.Option("--list", help="List the invitations instead.")] = False,
    withdraw: Annotated[
        str | None, typer.Option(metavar="ID", help="Withdraw the invitation with this id or link instead.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a link and a QR code with which to sign up at a members-only server."""
    if list_all and withdraw is not None:
        raise OperatorError("choose one of --list and --withdraw")
    check_text({"the invitation's id": withdraw, "the page's address": url})

    if list_all:
        found = place.call(lambda client: first(None, client.admin.invitations()))
        print_list(found[::-1], _as_object if as_json else None, _as_line, "No invitations.")
    elif withdraw is not None:
        withdrawn = place.call(lambda client: client.admin.withdraw_invitation(_id_in(withdraw)))
        report(as_json, _as_object(withdrawn), _as_line(withdrawn))
    else:
        made = place.call(lambda client: client.admin.invite(uses=uses, days=days, page_url=url or ""))
        warn_if_local(made.link.url, url)
        if as_json:
            print(json.dumps(_as_object(made.invitation) | {"link": made.link.url}))
        else:
            print(f"{_as_line(made.invitation)}\nThe link cannot be shown again:\n{made.link.url}")
            print_qr_code(made.link.url)
