"""`femhundre arena`: measure bots against each other."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_services.cli.options import JsonOption, PresetOption, RuleOption
from femhundre_services.cli.values import NUMBER, PATH, or_unset

if TYPE_CHECKING:
    from femhundre_services.operations.arena.series import Standing

commands = typer.Typer()


@commands.command()
def arena(
    bots: Annotated[
        list[str], typer.Argument(metavar="BOT BOT...", help="2 to 8 of: easy, steady, sharp, module:name.")
    ],
    games: Annotated[
        int,
        NUMBER,
        or_unset(240),
        typer.Option(envvar="FEMHUNDRE_GAMES", min=1, help="How many games to play."),
    ] = 240,
    seed: Annotated[
        str, typer.Option(envvar="FEMHUNDRE_SEED", help="Any text. The same seed gives the same games.")
    ] = "0",
    workers: Annotated[
        int | None,
        NUMBER,
        or_unset(),
        typer.Option(envvar="FEMHUNDRE_WORKERS", min=1, help="Processes. Default: one a core."),
    ] = None,
    preset: PresetOption = None,
    rule: RuleOption = None,
    logs: Annotated[
        Path | None,
        PATH,
        typer.Option(metavar="DIR", help="Write each game there, for `replay` and `verify`."),
    ] = None,
    timing: Annotated[bool, typer.Option("--timing", help="Also report each bot's CPU time a move.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Play whole games between bots, with no server, and report how often each wins."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from femhundre_client.terminal.options import preset_rules, with_house_rules
    from femhundre_services.operations.arena.series import Series, play_series
    from femhundre_services.store.errors import OperatorError

    # As `play --bots` takes them. A module's name keeps its case.
    bots = [name if ":" in name else name.lower() for name in " ".join(bots).replace(",", " ").split()]
    if not MIN_SEATS <= len(bots) <= MAX_SEATS:
        raise OperatorError(f"name {MIN_SEATS} to {MAX_SEATS} bots, one for each seat, not {len(bots)}")
    try:
        series = Series(bots, games, seed, with_house_rules(preset_rules(preset), rule or ()), logs)
    except ValueError as error:
        raise OperatorError(str(error)) from None
    # A bot in the working directory is found, as it would be by `python -m`.
    sys.path.append(str(Path.cwd()))
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Playing", total=games)
        standings = play_series(series, workers, lambda: progress.advance(task))
    if as_json:
        print(json.dumps(_report(standings, seed, timing)))
    else:
        _print_table(standings, seed, timing)


def _report(standings: list["Standing"], seed: str, timing: bool) -> dict[str, Any]:
    report = {
        "bots": [standing.bot for standing in standings],
        "games": standings[0].games,
        "seed": seed,
        "wins": [round(standing.wins, 4) for standing in standings],
        "win_rate": [standing.win_rate for standing in standings],
        "interval": [[round(end, 4) for end in standing.interval] for standing in standings],
        "mean_total": [round(standing.mean_total, 1) for standing in standings],
    }
    if timing:
        report["cpu_ms_per_move"] = [round(standing.ms_per_move, 3) for standing in standings]
    return report


def _print_table(standings: list["Standing"], seed: str, timing: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("Bot", box=box.SIMPLE_HEAD, caption=f"Games: {standings[0].games:,}. Seed: {seed!r}.")
    for heading in ("Wins", "Win rate", "95% interval", "Mean total", *["CPU ms a move"] * timing):
        table.add_column(heading, justify="right")
    for standing in standings:
        low, high = standing.interval
        table.add_row(
            standing.bot,
            f"{standing.wins:g}",
            f"{standing.win_rate:.1%}",
            f"{low:.1%} to {high:.1%}",
            f"{standing.mean_total:.0f}",
            *[f"{standing.ms_per_move:.2f}"] * timing,
        )
    Console(markup=False, emoji=False, highlight=False).print(table)
