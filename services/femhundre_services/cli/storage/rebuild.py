"""`femhundre rebuild`: scoreboards, statistics and ratings, made again from the logs."""

import json
import sys
from time import perf_counter
from typing import TYPE_CHECKING, Annotated

import typer

from femhundre_log.files.story import counted
from femhundre_services.cli.options import JsonOption
from femhundre_services.cli.place import StorePlace, with_store
from femhundre_services.cli.progress import ProgressBar

if TYPE_CHECKING:
    from femhundre_services.operations.repair.rebuild import RebuildReport
    from femhundre_services.runtime.process import Process

commands = typer.Typer()


@commands.command()
@with_store
def rebuild(
    place: StorePlace,
    check: Annotated[bool, typer.Option("--check", help="Only compare, and exit 1 on a difference.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make all scoreboards, statistics and ratings again from the logs, while play and reads go on.

    A game that cannot be read is reported and left out, and the exit status is then 1.
    """
    from femhundre_services.operations.repair import rebuild as operation

    async def timed(process: "Process") -> tuple["RebuildReport", float]:
        started = perf_counter()
        total = sum(await operation.games_and_results(process))
        with ProgressBar("Checking" if check else "Rebuilding", total) as progress:
            outcome = await operation.rebuild(process, progress.step, check=check)
        return outcome, perf_counter() - started

    outcome, seconds = place.on_store(timed)
    (_print_json if as_json else _print_lines)(outcome, seconds, check)
    if outcome.unreadable or outcome.differences:
        raise typer.Exit(1)


def _print_json(outcome: "RebuildReport", seconds: float, check: bool) -> None:
    report = {
        "rebuilt": not check,
        "games": outcome.games,
        "results": outcome.results,
        "seconds": round(seconds, 3),
        "games_per_second": round(outcome.games / seconds),
        "unreadable": [problem._asdict() for problem in outcome.unreadable.first],
        "differences": [problem._asdict() for problem in outcome.differences.first],
        "unlisted": outcome.unreadable.more + outcome.differences.more,
    }
    print(json.dumps(report))


def _print_lines(outcome: "RebuildReport", seconds: float, check: bool) -> None:
    for label, problems in (("Unreadable", outcome.unreadable), ("Differs", outcome.differences)):
        for kind, name, cause in problems.first:
            print(f"{label}: {kind} {name if name.isprintable() else ascii(name)}: {cause}", file=sys.stderr)
        if problems.more:
            print(f"{label}: {problems.more:,} more", file=sys.stderr)
    read = f"{counted(outcome.games, 'game')} and {counted(outcome.results, 'result')}"
    pace = f"{seconds:.1f} s ({outcome.games / seconds:,.0f} games a second)"
    line = f"{'Checked' if check else 'Rebuilt from'} {read} in {pace}."
    if outcome.unreadable:
        line += f" {len(outcome.unreadable):,} could not be read."
    if outcome.differences:
        line += f" Found {counted(len(outcome.differences), 'difference')}: run `femhundre rebuild`."
    elif check:
        line += " No differences."
    print(line)
