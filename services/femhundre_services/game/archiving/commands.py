"""`femhundre archive`: move all ended games to the archive now."""

import json
import math
from typing import TYPE_CHECKING

import typer

from femhundre_log.files.story import plain
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar

if TYPE_CHECKING:
    from femhundre_services.runtime.process import Process

commands = typer.Typer()


@commands.command("archive")
@with_store
def archive_(
    place: StorePlace,
    as_json: JsonOption = False,
) -> None:
    """Move all ended games, and other history, to the archive now. Play may go on, and Redis may be full.

    It is safe to interrupt and to run again. A game that cannot be read stays, and the exit status is then 1.
    """
    progress, archive = place.on_store(_move_all)
    moved, unreadable = progress.done - progress.problems, progress.problems
    if as_json:
        print(json.dumps({"moved": moved, "unreadable": unreadable}))
    else:
        print(f"Moved {moved:,} game{'s' * (moved != 1)} to {archive}.")
        if unreadable:
            print(f"Unreadable, and left in Redis: {unreadable:,}")
    raise typer.Exit(1 if unreadable else 0)


async def _move_all(process: "Process") -> tuple[ProgressBar, str]:
    from femhundre_services.game.stored import report_ended_games
    from femhundre_services.store.archive.binding import bind
    from femhundre_services.store.shared.archiver import Archiver
    from femhundre_services.store.shared.results import ResultLog

    await bind(store := process.store)
    stay: set[str] = set()

    def on_game(game_id: str, error: Exception | None) -> None:
        if game_id not in stay:
            progress.step(error and f"game {game_id}: {error}")
        if error:
            stay.add(game_id)

    with ProgressBar("Games archived", await ResultLog(store).count_waiting()) as progress:
        await Archiver(store, on_game).move_all()
        for feature in process.features:
            await feature.archive(math.inf)
        # This needs room in Redis, so it comes last.
        if await report_ended_games(store):
            await Archiver(store, on_game).move_all()
    return progress, plain(store.archive.place)
