"""`femhundre leaderboard`: the rated players, best first."""

import json
import shlex
from typing import Annotated

import typer

from femhundre.v1.scoring_pb2 import Standing
from femhundre_log.wire.lists import first
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.remote import Server, with_server
from femhundre_services.cli.values import NUMBER

commands = typer.Typer()


@commands.command()
@with_server
def leaderboard(
    server: Server,
    top: Annotated[int | None, NUMBER, typer.Option(min=1, metavar="N", help="Only the best N.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the rated players, best first."""
    from rich.console import Console

    from femhundre_client.terminal import scores

    standings = server.call(lambda client: first(top, client.leaderboard()))
    if as_json:
        print(json.dumps([_as_object(standing) for standing in standings]))
    elif standings:
        Console().print(scores.leaderboard(standings))
    else:
        command = shlex.join(["femhundre", "play", "--queue", *server.as_options()])
        print(f"Nobody has finished a rated game yet. Play one with: {command}")


def _as_object(standing: Standing) -> dict[str, object]:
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
