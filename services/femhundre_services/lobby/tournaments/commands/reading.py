"""The commands that change nothing."""

import json
import math
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED
from femhundre_log.wire.lists import first
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.output import as_object, print_list
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.standings_file import CsvOutputOption, SemicolonsOption, save_standings
from femhundre_services.cli.values import NUMBER
from femhundre_services.lobby.tournaments.commands.naming import the_tournament
from femhundre_services.lobby.tournaments.commands.running import (
    Which,
    print_part,
    viewer_of,
)
from femhundre_services.lobby.tournaments.seating import plan
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

commands = typer.Typer()


@commands.command("list")
@with_server
def list_tournaments(
    server: Server,
    mine: Annotated[bool, typer.Option("--mine", help="Yours, finished or not.")] = False,
    private: Annotated[bool, typer.Option("--private", help="For an admin: the private ones too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the public tournaments that have not finished, the newest first."""
    from femhundre_client.terminal.tournament_text import headline

    found = server.call(
        lambda client: first(
            None, viewer_of(server, client).tournaments.list(mine=mine, include_private=private)
        )
    )
    print_list(
        found,
        as_object if as_json else None,
        lambda t: f"{t.tournament_id}  {headline(t)}",
        "No tournaments.",
    )


@commands.command()
@with_server
def show(
    server: Server,
    tournament: Which,
    heat: Annotated[
        int | None, NUMBER, typer.Option(min=1, max=20, help="Show this heat's tables. Default: the latest.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Again at each change, until it finishes.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the standings, the tables and who is absent."""
    from femhundre_client import Patience

    async def work(client: "Client") -> None:
        found = await the_tournament(viewer := viewer_of(server, client), tournament)
        if heat and heat > len(found.heats):
            raise OperatorError(f"heat {heat} has not started")
        if not follow:
            return print_part(found, as_json, "everything", heat or 0)
        async with aclosing(viewer.tournaments.watch(found.tournament_id, whole=True)) as changes:
            async for found in changes:
                print_part(found, as_json, "everything", heat or 0)
                if found.state == TOURNAMENT_STATE_FINISHED:
                    return None

    server.call(work, Patience(overall=math.inf) if follow else None)


@commands.command()
@with_server
def export(
    server: Server,
    tournament: Which,
    output: CsvOutputOption = None,
    semicolons: SemicolonsOption = False,
) -> None:
    """Write the standings as CSV."""

    async def fetch(client: "Client") -> str:
        found = await the_tournament(viewer := viewer_of(server, client), tournament)
        return await viewer.tournaments.csv(found.tournament_id, semicolons=semicolons)

    save_standings(output, lambda: server.call(fetch))


@commands.command()
def seat(
    players: Annotated[int, NUMBER, typer.Option(min=2, max=2000, help="How many play.")],
    heats: Annotated[int, NUMBER, typer.Option(min=1, max=20, help="How many games each of them plays.")],
    pairs: Annotated[bool, typer.Option("--pairs", help="Tables of two, and not of three or four.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print who sits where in each heat, with no server. The players are numbered from 1."""
    planned = plan(range(1, players + 1), heats, pairs=pairs)
    if as_json:
        return print(json.dumps({"players": players, "heats": planned}))
    for number, heat in enumerate(planned, 1):
        print(f"Heat {number}")
        for at, table in enumerate(heat, 1):
            print(f"  Table {at}: {', '.join(map(str, table))}")
