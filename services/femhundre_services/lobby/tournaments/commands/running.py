"""What the commands share: they find a tournament, make one call, and print a part of the answer."""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.tournament_pb2 import Tournament
from femhundre_services.cli.output import as_object
from femhundre_services.cli.remote import Server
from femhundre_services.lobby.tournaments.commands.naming import the_tournament

if TYPE_CHECKING:
    from femhundre_client import Client, Tournaments
    from femhundre_services.lobby.tournaments.commands.printing import Part

Which = Annotated[str, typer.Argument(metavar="TOURNAMENT", help="Its name, id or link.")]
Who = Annotated[str, typer.Argument(metavar="ENTRANT", help="An entrant's name or number.")]


def print_part(tournament: Tournament, as_json: bool, part: "Part", heat: int = 0, table: int = 0) -> None:
    """JSON always has the whole tournament."""
    from femhundre_services.lobby.tournaments.commands.printing import show

    if as_json:
        print(json.dumps(as_object(tournament)), flush=True)
    else:
        show(tournament, part, heat, table)


def run_change(
    server: Server,
    which: str,
    as_json: bool,
    part: "Part",
    change: "Callable[[Tournaments, Tournament], Awaitable[Tournament]]",
    heat: int = 0,
    table: int = 0,
) -> None:
    async def work(me: "Client") -> Tournament:
        return await change(me.tournaments, await the_tournament(me, which))

    print_part(server.call_signed_in(work), as_json, part, heat, table)


def viewer_of(server: Server, client: "Client") -> "Client":
    """Reading needs no player."""
    return server.signed_in(client) if server.given_token or server.tokens.tokens() else client
