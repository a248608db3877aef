"""`femhundre replay`."""

import json

import typer

from femhundre_services.cli.options import DataOption, JsonOption, RedisOption, with_store

commands = typer.Typer()


@commands.command()
def replay(game: str, data: DataOption = None, redis: RedisOption = None, as_json: JsonOption = False) -> None:
    """Rebuild a game from its log."""
    from femhundre_log import fold
    from femhundre_services.store.games import GameLogs

    state = fold(with_store(data, redis, lambda store: GameLogs(store).read(game))).state
    winners = state.ended.winners if state.ended else []
    print(json.dumps({"game_id": game, "totals": state.totals, "winners": winners}))
