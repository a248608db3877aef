"""`femhundre export`: writes a game, a backup or a table for analysis."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from femhundre_log.files.writing import game_lines
from femhundre_services.cli.output import print_error
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.cli.values import GAME, PATH
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.runtime.process import Process

commands = typer.Typer()

_OTHER_FORMATS = {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".zip", ".xz", ".zst", ".bz2"}


@commands.command()
@with_store
def export(
    place: StorePlace,
    game_id: Annotated[
        str | None, GAME, typer.Argument(metavar="[GAME_ID]", help="The game to write.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Write a backup: all games, results and players.")
    ] = False,
    table: Annotated[
        Literal["games", "seats", "rounds", "moves"] | None,
        typer.Option(case_sensitive=False, help="Write a table of all ended games, as .csv or .parquet."),
    ] = None,
    output: Annotated[
        Path | None,
        PATH,
        typer.Option("--output", "-o", metavar="FILE", help="Gzipped if it ends in .gz. Default: stdout."),
    ] = None,
) -> None:
    """Write a game's log or a backup as JSON Lines, or a table for analysis. Play may go on meanwhile.

    A backup is never replaced by a file with less in it.
    """
    from femhundre_services.operations.backup.contents import Contents, contents_of

    if (game_id is not None) == (everything or table is not None):
        raise OperatorError("name either a game's id or --all, or a table of all ended games with --table")
    path = None if output == Path("-") else output
    if table is None and path and _OTHER_FORMATS.intersection(map(str.lower, path.suffixes[-2:])):
        print_error(f"{path} holds JSON Lines, whatever its name. For CSV or Parquet, add --table")
    if not everything and (held := contents_of(path).beyond(Contents())):
        raise OperatorError(f"{path} is a backup ({held}), and stays as it is: name another file")
    if table is not None:
        if left_out := place.on_store(lambda process: _export_table(process, table, path), logs_only=True):
            raise OperatorError(f"the table was written, but lacks the games named above: {left_out}")
    elif game_id is not None:
        place.on_store(lambda process: _export_game(process, game_id, path), logs_only=True)
    else:
        place.on_store(lambda process: _export_all(process, path), logs_only=True)


async def _export_game(process: "Process", game_id: str, path: Path | None) -> None:
    from femhundre_services.game.stored import stored_game
    from femhundre_services.runtime.export_file import export_file

    game, commits = await stored_game(process.logs, game_id)
    with export_file(path, secret=not game.state.ended) as write:
        for line in game_lines(commits):
            write(line)
    if path:
        print(f"Wrote {game.version} events to {path}", file=sys.stderr)
    if not game.state.ended:
        print(
            "The game is unfinished, and its log shows every card to come: keep it secret.", file=sys.stderr
        )


async def _export_all(process: "Process", path: Path | None) -> None:
    from femhundre_services.operations.backup.saving import save_backup
    from femhundre_services.runtime.backup import Export
    from femhundre_services.store.shared.indexes import count_games

    notes: list[str] = []
    with ProgressBar("Games exported", await count_games(process.store)) as progress:
        saved, problems = await save_backup(process, path, Export(notes.append, progress.step))
    for note in notes:
        print(note, file=sys.stderr)
    if saved:
        print(f"Wrote a backup to {saved}. Games: {progress.done - progress.problems}", file=sys.stderr)
    if problems:
        raise OperatorError(f"the backup is partial. {'. '.join(problems)}")


async def _export_table(process: "Process", name: str, path: Path | None) -> int:
    from femhundre_services.operations.analysis.exporting import table_rows
    from femhundre_services.operations.analysis.table_file import table_file
    from femhundre_services.operations.analysis.tables import TABLES
    from femhundre_services.store.shared.results import ResultLog

    table, total, written = TABLES[name], await ResultLog(process.store).count(), 0
    with table_file(path, table.columns) as write, ProgressBar("Games exported", total) as progress:
        async for rows in table_rows(process, table, progress.step):
            write(rows)
            written += len(rows)
    if path:
        print(f"Wrote the table of {name} to {path}. Rows: {written:,}", file=sys.stderr)
    return progress.problems
