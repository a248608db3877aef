"""`femhundre archive`: move all ended games to the archive now."""

import json
from typing import TYPE_CHECKING

import typer

from femhundre_log.files.story import plain
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.runtime.process import Process

commands = typer.Typer()


@commands.command("archive")
@with_store
def archive_(
    place: StorePlace,
    as_json: JsonOption = False,
) -> None:
    """Move all ended games from Redis to the archive now. Play may go on, and Redis may be full.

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
    from femhundre_services.game.archiving.archiver import Archiver
    from femhundre_services.game.stored import report_ended_games
    from femhundre_services.store.archive.marks import count_waiting
    from femhundre_services.store.opening import check_archive

    if (store := process.store).archive is None:
        raise OperatorError("Name the archive with --archive or FEMHUNDRE_ARCHIVE")
    await check_archive(store, store.archive)
    await process.upgrade_store()
    with ProgressBar("Games archived", await count_waiting(store)) as progress:
        archiver = Archiver(
            store, store.archive, lambda game_id, error: progress.step(error and f"game {game_id}: {error}")
        )
        position = await archiver.move_all()
        # This needs room in Redis, so it comes second.
        await report_ended_games(store)
        await archiver.move_all(after=position)
    return progress, plain(store.archive.place)
