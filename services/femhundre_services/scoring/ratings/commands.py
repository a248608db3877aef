"""`femhundre leaderboard`: the rated players, best first."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import JsonOption, run
from femhundre_services.cli.remote import (
    LOCAL_SERVER,
    CaFileOption,
    ServerOption,
    TlsOption,
    connected,
    server_options,
)
from femhundre_services.cli.values import NUMBER

if TYPE_CHECKING:
    from femhundre.v1.scoring_pb2 import Standing

commands = typer.Typer()


@commands.command()
def leaderboard(
    top: Annotated[int | None, NUMBER, typer.Option(min=1, metavar="N", help="Only the best N.")] = None,
    server: ServerOption = LOCAL_SERVER,
    tls: TlsOption = False,
    ca_file: CaFileOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the rated players, best first."""
    from rich.console import Console

    from femhundre_client.terminal import scores

    async def fetch() -> list["Standing"]:
        standings = []
        async with connected(server, tls, ca_file) as client:
            async for standing in client.leaderboard():
                standings.append(standing)
                if len(standings) == top:
                    break
        return standings

    standings = run(fetch())
    if as_json:
        print(json.dumps([_as_object(standing) for standing in standings]))
    elif standings:
        Console().print(scores.leaderboard(standings))
    else:
        command = shlex.join(["femhundre", "play", "--queue", *server_options(server, tls, ca_file)])
        print(f"Nobody has finished a rated game yet. Play one with: {command}")


def _as_object(standing: "Standing") -> dict[str, object]:
    return {
        "rank": standing.rank,
        "player_id": standing.player_id,
        "name": standing.name,
        "bot": standing.bot_player,
        "rating": standing.rating.ordinal,
        "mu": standing.rating.mu,
        "sigma": standing.rating.sigma,
        "games": standing.rating.games,
        "provisional": standing.rating.provisional,
    }
