"""`femhundre import`: adds the games and backups in files to the store."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import Rejected, Sound, verified_parts
from femhundre_services.cli.files import BadFile, files_among, holds_one_game, log_file, shown, sound_game_in
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar
from femhundre_services.cli.values import PATHS
from femhundre_services.runtime.workers import on_every_core

if TYPE_CHECKING:
    from femhundre_services.runtime.backup import Report
    from femhundre_services.runtime.process import Process

commands = typer.Typer()


@commands.command("import")
@with_store
def import_(
    place: StorePlace,
    files: Annotated[
        list[str],
        PATHS,
        typer.Argument(metavar="FILE...", help="Exports or folders of them, or - for standard input."),
    ],
    as_json: JsonOption = False,
) -> None:
    """Verify games or backups, and load them. It only adds, and is safe to run again.

    The exit status is 1 if anything was left out.
    """
    from femhundre_services.operations.backup.lines import load
    from femhundre_services.runtime.backup import Import, Report
    from femhundre_services.store.spool import Spool

    names, report = files_among(files), Report()

    async def load_all(process: "Process") -> int:
        problems = 0
        for parts in sources:
            with closing(Spool()) as spool, ProgressBar("Loaded", lambda: spool.size) as loading:
                try:
                    report.add(await load(process, Import(spool, loading.step), parts))
                except BadFile as error:
                    if len(names) == 1:
                        raise
                    checking.step(error)
            problems += loading.problems
        return problems

    with ProgressBar("Verified") as checking:
        sources = _sources(names, checking)
        problems = place.on_store(load_all, create=True)
    failed = checking.problems
    print(json.dumps(facts_of(report) | {"failed": failed}) if as_json else summary(report, failed))
    raise typer.Exit(1 if failed or problems else 0)


def _sources(names: list[str], progress: ProgressBar) -> list[Iterable[Sound]]:
    """What is loaded as a whole or not at all: each backup, and then all single games together.

    Backups come first, since a game that is in one too would otherwise stay out of the ratings.
    """
    if len(names) == 1:
        parts = _parts_in(names[0], progress, "")
        return [chain(list(islice(parts, 1)), parts)]  # No store is made for a file that is no export.
    games = dict.fromkeys(filter(holds_one_game, names))
    backups = [_parts_in(name, progress, f"{shown(name)}: ") for name in names if name not in games]
    return [*backups, _games_in(games, progress)] if games else [*backups]


def _parts_in(name: str, progress: ProgressBar, label: str) -> Iterator[Sound]:
    with log_file(name) as stream:
        yield from sound_parts(ExportFile(stream), progress, label)


def _games_in(names: Iterable[str], progress: ProgressBar) -> Iterator[Sound]:
    for game in on_every_core(sound_game_in, names):
        progress.step(game if isinstance(game, BadFile) else None)
        if not isinstance(game, BadFile):
            yield game
    progress.clear()


def sound_parts(file: ExportFile, progress: ProgressBar, label: str = "") -> Iterator[Sound]:
    """The others are reported, after `label`."""
    from femhundre_services.operations.backup.lines import fault_in

    for part in verified_parts(file, fault_in, on_every_core):
        progress.step(f"{label}{part}" if isinstance(part, Rejected) else None)
        if not isinstance(part, Rejected):
            yield part
    progress.clear()


def facts_of(report: "Report") -> dict[str, object]:
    return {name: asdict(counts) for name, counts in report.counts.items()} | report.facts


def summary(report: "Report", failed: int) -> str:
    lines = [
        f"{name.replace('_', ' ').capitalize()}: "
        f"{n.loaded} loaded, {n.present} already there, {n.left_out} left out"
        for name, n in report.counts.items()
        if n.loaded or n.present or n.left_out or name == "games"
    ]
    return "\n".join(
        [*lines, *report.notes, *[f"Failed verification, and left out: {failed}"] * bool(failed)]
    )
