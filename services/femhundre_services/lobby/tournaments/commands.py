"""`femhundre tournament`."""

import json
from typing import Annotated

import typer

from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.values import NUMBER
from femhundre_services.lobby.tournaments.seating import plan

commands, _tournament = typer.Typer(), typer.Typer(no_args_is_help=True)
commands.add_typer(_tournament, name="tournament", help="Plan a tournament.")


@_tournament.command()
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
