"""The commands that make a tournament, and settle who is in it."""

import json
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.setup_pb2 import Rules
from femhundre.v1.tournament_pb2 import Tournament
from femhundre_services.cli.links import print_qr_code
from femhundre_services.cli.option_groups import with_options
from femhundre_services.cli.options import JsonOption, check_text
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.values import STRIPPED
from femhundre_services.lobby.tournaments.commands.choices import Choices
from femhundre_services.lobby.tournaments.commands.naming import entrant_number, the_tournament
from femhundre_services.lobby.tournaments.commands.running import (
    Which,
    Who,
    print_part,
    run_change,
    viewer_of,
)
from femhundre_services.runtime.typed_values import page_url, variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client, Tournaments

commands = typer.Typer()


@commands.command()
@with_options(Choices)
def create(
    choices: Choices,
    name: Annotated[str, typer.Argument(help="Its name, in quotes if it has spaces.")],
    private: Annotated[bool, typer.Option("--private", help="List neither it nor its games.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a tournament, with you as its organiser. You play only if you also enter."""
    check_text({"the tournament's name": name})
    made = choices.call_signed_in(
        lambda me: me.tournaments.create(name, private=private, **choices.settings(Rules()))
    )
    print_part(made, as_json, "settings")


@commands.command()
@with_options(Choices)
def change(
    choices: Choices,
    tournament: Which,
    name: Annotated[str | None, typer.Option("--name", help="A new name.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Change the settings, for the heats that have not started."""
    check_text({"the tournament's name": name})

    async def update(calls: "Tournaments", found: Tournament) -> Tournament:
        if not (settings := choices.settings(found.settings.rules)) and name is None:
            raise OperatorError("say what to change: see `femhundre tournament change --help`")
        return await calls.update(found.tournament_id, name=name, **settings)

    run_change(choices, tournament, as_json, "settings", update)


@commands.command()
@with_server
def links(
    server: Server,
    tournament: Which,
    url: Annotated[
        str | None,
        STRIPPED,
        typer.Option("--url", metavar="URL", help="The page's address. Default: FEMHUNDRE_PUBLIC_URL."),
    ] = None,
    new_key: Annotated[bool, typer.Option("--new-key", help="Replace the projector's link.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the link and QR code by which people enter, and for its organiser the projector's link."""
    if not (address := url or variable("PUBLIC_URL")):
        raise OperatorError("name the page's address with --url, or set FEMHUNDRE_PUBLIC_URL")
    try:
        page = page_url(address).rstrip("/")
    except ValueError as error:
        raise OperatorError(f"the page's address is not valid: {error}") from None

    async def work(client: "Client") -> Tournament:
        found = await the_tournament(viewer := viewer_of(server, client), tournament)
        return await viewer.tournaments.replace_projector_key(found.tournament_id) if new_key else found

    found = server.call(work)
    entry = f"{page}/#/tournament/{found.tournament_id}"
    projector = f"{page}/#/projector/{found.projector_key}" if found.projector_key else None
    if as_json:
        return print(json.dumps({"enter": entry, "projector": projector}))
    print(f"Enter at {entry}")
    print_qr_code(entry)
    if projector:
        print(f"The projector's link is {projector}")


@commands.command()
@with_server
def enter(server: Server, tournament: Which, as_json: JsonOption = False) -> None:
    """Enter, from the next heat on. `femhundre play --tournament` also waits for your games."""
    run_change(server, tournament, as_json, "own_line", lambda calls, t: calls.enter(t.tournament_id))


@commands.command()
@with_server
def withdraw(server: Server, tournament: Which, as_json: JsonOption = False) -> None:
    """Leave the heats to come. You keep your points."""
    run_change(server, tournament, as_json, "own_line", lambda calls, t: calls.withdraw(t.tournament_id))


@commands.command()
@with_server
def add(
    server: Server,
    tournament: Which,
    name: Annotated[str, typer.Argument(help="Their name, in quotes if it has spaces.")],
    as_json: JsonOption = False,
) -> None:
    """Enter someone who has no device. Their tables play with real cards."""
    check_text({"the name": name})
    run_change(
        server,
        tournament,
        as_json,
        "standings",
        lambda calls, t: calls.add_entrant(t.tournament_id, name),
    )


@commands.command()
@with_server
def remove(
    server: Server,
    tournament: Which,
    entrant: Who,
    erase_name: Annotated[
        bool, typer.Option("--erase-name", help="Also erase the name of someone with no device, for good.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Take an entrant out of the heats to come."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.remove_entrant(
            found.tournament_id, entrant_number(found, entrant), erase_name=erase_name
        )

    run_change(server, tournament, as_json, "standings", call)


@commands.command()
@with_server
def readmit(server: Server, tournament: Which, entrant: Who, as_json: JsonOption = False) -> None:
    """Let an entrant who was removed come back."""

    def call(calls: "Tournaments", found: Tournament) -> Awaitable[Tournament]:
        return calls.readmit(found.tournament_id, entrant_number(found, entrant))

    run_change(server, tournament, as_json, "standings", call)


@commands.command()
@with_server
def take_over(server: Server, tournament: Which, as_json: JsonOption = False) -> None:
    """As an admin, become the organiser."""
    run_change(server, tournament, as_json, "settings", lambda calls, t: calls.take_over(t.tournament_id))
