"""`femhundre set-aside`: take a damaged game or result out of use."""

from typing import Annotated

import typer

from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.output import report
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.values import GAME, NUMBER
from femhundre_services.store.errors import OperatorError

commands = typer.Typer()


@commands.command("set-aside")
@with_store
def set_aside(
    place: StorePlace,
    game_id: Annotated[
        str | None,
        GAME,
        typer.Argument(metavar="[GAME_ID]", help="The damaged game, score pad or tournament."),
    ] = None,
    result: Annotated[
        int | None,
        NUMBER,
        typer.Option(min=1, metavar="POSITION", help="A damaged result instead, as `rebuild` names it."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even if it looks as if a newer femhundre wrote the game.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Take a damaged game out of play and of backups, keep its bytes, and tell its players."""
    from femhundre_services.operations.repair.damage import set_game_aside, set_result_aside

    if game_id is not None and result is None:
        changed = place.on_store(lambda process: set_game_aside(process, game_id, force=force))
        done = (
            f"Game {game_id} {'is set aside' if changed else 'was set aside already'}, with its bytes kept."
        )
        report(as_json, {"game_id": game_id, "changed": changed}, done)
    elif result is not None and game_id is None:
        place.on_store(lambda process: set_result_aside(process, result))
        done = f"Result {result} is set aside, and the results and ratings are made again from the games."
        report(as_json, {"result": result, "changed": True}, done)
    else:
        raise OperatorError("name either a game's id, or a result with --result")
