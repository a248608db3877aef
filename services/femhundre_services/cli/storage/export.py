"""`femhundre export` and `femhundre import`: games and backups to and from files."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from femhundre_services.cli.files import FileArgument, log_file
from femhundre_services.cli.options import ArchiveOption, DataOption, JsonOption, RedisOption, with_store
from femhundre_services.cli.output import print_error
from femhundre_services.cli.progress import Progress
from femhundre_services.cli.values import GAME, PATH
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.operations.backup.importing import Report
    from femhundre_services.store.redis.connection import Store
    from femhundre_services.store.spool import Spool

commands = typer.Typer()

_OTHER_FORMATS = {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".zip", ".xz", ".zst", ".bz2"}


@commands.command()
def export(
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
    data: DataOption = None,
    redis: RedisOption = None,
    archive: ArchiveOption = None,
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
        if left_out := with_store(
            data, redis, lambda store: _export_table(store, table, path), archive=archive
        ):
            raise OperatorError(f"the table was written, but lacks the games named above: {left_out}")
    elif game_id is not None:
        with_store(data, redis, lambda store: _export_game(store, game_id.lower(), path), archive=archive)
    else:
        with_store(data, redis, lambda store: _export_all(store, path), archive=archive)


async def _export_game(store: "Store", game_id: str, path: Path | None) -> None:
    from femhundre_log.files.writing import game_lines
    from femhundre_services.operations.backup.exporting import stored_game
    from femhundre_services.runtime.export_file import export_file
    from femhundre_services.store.shared.games import GameLogs

    game, commits = await stored_game(GameLogs(store), game_id)
    with export_file(path, secret=not game.state.ended) as write:
        for line in game_lines(commits):
            write(line)
    if path:
        print(f"Wrote {game.version} events to {path}", file=sys.stderr)
    if not game.state.ended:
        print(
            "The game is unfinished, and its log shows every card to come: keep it secret.", file=sys.stderr
        )


async def _export_all(store: "Store", path: Path | None) -> None:
    from femhundre_services.operations.backup.saving import save_backup
    from femhundre_services.store.shared.indexes import count_games

    with Progress("Games exported", await count_games(store)) as progress:
        saved = await save_backup(store, path, progress.step)
    for note in saved.notes:
        print(note, file=sys.stderr)
    if saved.path:
        print(f"Wrote a backup to {saved.path}. Games: {progress.done - progress.problems}", file=sys.stderr)
    if saved.problems:
        raise OperatorError(f"the backup is partial. {'. '.join(saved.problems)}")


async def _export_table(store: "Store", name: str, path: Path | None) -> int:
    from femhundre_services.operations.analysis.exporting import table_rows
    from femhundre_services.operations.analysis.table_file import table_file
    from femhundre_services.operations.analysis.tables import TABLES
    from femhundre_services.store.shared.results import ResultLog

    table, total, written = TABLES[name], await ResultLog(store).count(), 0
    with table_file(path, table.columns) as write, Progress("Games exported", total) as progress:
        async for rows in table_rows(store, table, progress.step):
            write(rows)
            written += len(rows)
    if path:
        print(f"Wrote the table of {name} to {path}. Rows: {written:,}", file=sys.stderr)
    return progress.problems


@commands.command("import")
def import_(
    file: FileArgument,
    data: DataOption = None,
    redis: RedisOption = None,
    archive: ArchiveOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify a game or a backup, then load it. It only adds, and is safe to run again.

    The exit status is 1 if anything was left out.
    """
    from femhundre_services.operations.backup.importing import Importer
    from femhundre_services.runtime.settings import load_settings
    from femhundre_services.store.replicas import raise_format

    with verified_file(file) as (spool, _, failed):

        async def load(store: "Store") -> "Report":
            await raise_format(store)
            with Progress("Loaded", spool.size) as loading:
                return await Importer(store, load_settings(), loading.step).load(spool)

        report = with_store(data, redis, load, create=True, archive=archive)
    print(json.dumps(asdict(report) | {"failed": failed}) if as_json else summary(report, failed))
    raise typer.Exit(1 if failed or report.games.left_out or report.player_records.left_out else 0)


@contextmanager
def verified_file(file: str) -> Iterator[tuple["Spool", bool, int]]:
    """A file's sound parts, whether it is a backup, and how many parts failed, which it names."""
    from femhundre_log.files.reading import ExportFile
    from femhundre_log.files.verifying import Rejected, verified_parts
    from femhundre_services.store.spool import Spool

    with closing(Spool()) as spool:
        with log_file(file) as stream, Progress("Verified") as checking:
            for part in verified_parts(export := ExportFile(stream)):
                checking.step(part if isinstance(part, Rejected) else None)
                if not isinstance(part, Rejected):
                    spool.add(part)
        yield spool, export.is_backup, checking.problems


def summary(report: "Report", failed: int) -> str:
    tallies = {
        "Games": report.games,
        "Results": report.results,
        "Player records": report.player_records,
        "Invitations": report.invitations,
        "Seasons": report.seasons,
        "Audit entries": report.audit_entries,
    }
    lines = [
        f"{name}: {tally.loaded} loaded, {tally.present} already there, {tally.left_out} left out"
        for name, tally in tallies.items()
        if tally.loaded or tally.present or tally.left_out or tally is report.games
    ]
    if report.games_played_on:
        lines.append(f"Games that have gone further in the store, and stay so: {report.games_played_on}")
    if report.games_set_aside:
        lines.append(
            f"Damaged games that the backup lacks, and that are set aside: {report.games_set_aside}. "
            "Importing an earlier backup brings back those that had ended"
        )
    if report.closed_the_club:
        lines.append("The club is now for members only, as in the backup. FEMHUNDRE_ACCESS=open opens it")
    lines += report.erasure_warnings
    if failed:
        lines.append(f"Failed verification, and left out: {failed}")
    return "\n".join(lines)
