"""`femhundre players`: find players, rename one, or issue one a new token."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import DataOption, JsonOption, RedisOption, with_store

if TYPE_CHECKING:
    from femhundre.v1.log_pb2 import PlayerRecord
    from femhundre_services.store.connection import Store

commands = typer.Typer()
_players = typer.Typer(no_args_is_help=True, help="Find players, rename one, or issue one a new token.")
commands.add_typer(_players, name="players")

_PlayerArgument = Annotated[
    str, typer.Argument(metavar="PLAYER", help="A player's id, or their name if nobody shares it.")
]


def _shown(record: "PlayerRecord") -> dict[str, str]:
    return {"player_id": record.player_id, "name": record.name}


@_players.command("list")
def list_(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only players of this name.")] = None,
    data: DataOption = None,
    redis: RedisOption = None,
    as_json: JsonOption = False,
) -> None:
    """List players with their ids."""
    from femhundre_log.story import plain
    from femhundre_services.operations.finding import find_players

    async def show(store: "Store") -> None:
        count = 0
        async for record in find_players(store, name):
            if as_json:
                print((",\n" if count else "[") + json.dumps(_shown(record)), end="")
            else:
                print(f"{record.player_id}  {plain(record.name)}")
            count += 1
        if as_json:
            print("]" if count else "[]")
        elif not count:
            print("No players found.")

    with_store(data, redis, show)


@_players.command()
def rename(
    player: _PlayerArgument,
    name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="The name from now on.")],
    data: DataOption = None,
    redis: RedisOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a player another name. Games that have started keep the old one."""
    from femhundre_services.operations.acts import rename_player

    record = with_store(data, redis, lambda store: rename_player(store, player, name))
    print(json.dumps(_shown(record)) if as_json else f"Player {record.player_id} is now {record.name}.")


@_players.command()
def token(
    player: _PlayerArgument, data: DataOption = None, redis: RedisOption = None, as_json: JsonOption = False
) -> None:
    """Issue a player a new token, and print it. The old one stops working."""
    from femhundre_services.operations.acts import issue_token

    record, issued = with_store(data, redis, lambda store: issue_token(store, player))
    if as_json:
        print(json.dumps(_shown(record) | {"token": issued}))
    else:
        print(f"The new token of player {record.player_id}, which cannot be shown again:", file=sys.stderr)
        print(issued)
