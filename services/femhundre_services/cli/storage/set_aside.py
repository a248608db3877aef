"""`femhundre set-aside`: take a damaged game or result out of use."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_services.cli.options import ArchiveOption, DataOption, JsonOption, RedisOption, with_store
from femhundre_services.cli.values import GAME, NUMBER
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.store.redis.connection import Store

commands = typer.Typer()


@commands.command("set-aside")
def set_aside(
    game_id: Annotated[
        str | None, GAME, typer.Argument(metavar="[GAME_ID]", help="The damaged game.")
    ] = None,
    result: Annotated[
        int | None,
        NUMBER,
        typer.Option(min=1, metavar="POSITION", help="A damaged result instead, as `rebuild` names it."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even if it looks as if a newer femhundre wrote the game.")
    ] = False,
    data: DataOption = None,
    redis: RedisOption = None,
    archive: ArchiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a damaged game out of play and of backups, keep its bytes, and tell its players."""
    from femhundre_services.operations.repair.damage import set_game_aside, set_result_aside
    from femhundre_services.operations.repair.rebuild import rebuild

    async def replace_result(store: "Store", position: int) -> None:
        await set_result_aside(store, position)
        await rebuild(store)

    if game_id is not None and result is None:
        game = game_id.strip().lower()
        changed = with_store(data, redis, lambda s: set_game_aside(s, game, force=force), archive=archive)
        done = f"Game {game} {'is set aside' if changed else 'was set aside already'}, with its bytes kept."
        print(json.dumps({"game_id": game, "changed": changed}) if as_json else done)
    elif result is not None and game_id is None:
        with_store(data, redis, lambda store: replace_result(store, result), archive=archive)
        done = f"Result {result} is set aside, and the results and ratings are made again from the games."
        print(json.dumps({"result": result, "changed": True}) if as_json else done)
    else:
        raise OperatorError("name either a game's id, or a result with --result")
