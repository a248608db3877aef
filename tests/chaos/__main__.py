"""`make chaos`. Progress goes to standard error, and the last line of standard output is JSON."""

import json
import multiprocessing
import os
import shutil
import signal
import tempfile
import time
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

from tests.chaos.halves import Outcome, Plan, run_half
from tests.chaos.runs import say


class Topology(StrEnum):
    SINGLE = "single"
    CLUSTER = "cluster"


def run_halves(plans, minutes):
    """At the same time, since each spends much of its time waiting for a fault to pass."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    end, ignoring_ctrl_c = time.monotonic() + 60 * minutes, (signal.signal, (signal.SIGINT, signal.SIG_IGN))
    # Leaving the block sends SIGTERM to a half that is still playing, which then clears up.
    with multiprocessing.get_context("spawn").Pool(len(plans), *ignoring_ctrl_c) as pool:
        outcomes = pool.imap_unordered(run_half, plans)
        return sum((outcomes.next(end - time.monotonic()) for _ in plans), Outcome())


def summary(outcome):
    return {
        "faults": outcome.faults.total(),
        "moves": outcome.moves,
        "violations": len(outcome.violations),
        "games": outcome.games,
        "checked": dict(sorted(outcome.checked.items())),
        "resume_seconds": [round(pause, 2) for pause in outcome.pauses],
        "faults_by_kind": dict(sorted(outcome.faults.items())),
        "errors_met": dict(sorted(outcome.errors.items())),
        "violations_by_kind": Counter(kind for _, kind, *_ in outcome.violations),
    }


def main(
    full: Annotated[bool, typer.Option("--full", help="300 faults and 150,000 moves.")] = False,
    seed: Annotated[int, typer.Option(help="Settles the faults, their order and the kinds of game.")] = 1,
    faults: Annotated[int | None, typer.Option(min=0, help="At least this many, and every kind.")] = None,
    moves: Annotated[int | None, typer.Option(min=0, help="At least this many. Default: 4,000.")] = None,
    deaths: Annotated[int | None, typer.Option(min=0, help="Timed deaths, besides. Default: 3.")] = None,
    only: Annotated[Topology | None, typer.Option(help="Default: half on each.")] = None,
    minutes: Annotated[float, typer.Option(help="Give up after this long. Default: 20, or 120 in full.")] = 0,
) -> None:
    """Play under faults, then check what the clients saw. Exits with 1 on any violation."""
    usual = (300, 150_000, 10) if full else (0, 4000, 3)
    faults, moves, deaths = (
        n if n is not None else d for n, d in zip((faults, moves, deaths), usual, strict=True)
    )
    folder, began, keep = Path(tempfile.mkdtemp(prefix="femhundre-chaos-")), time.monotonic(), True
    halves = [only] if only else list(Topology)
    plans = [
        Plan(
            folder / half,
            cluster=half is Topology.CLUSTER,
            seed=f"{seed} {half}",
            faults=-(-faults // len(halves)),
            moves=-(-moves // len(halves)),
            deaths=deaths if half is Topology.SINGLE else 0,
            crashes=(10 if full else 2) if half is halves[-1] else 0,
        )
        for half in halves
    ]
    try:
        outcome = run_halves(plans, minutes or (120 if full else 20))
        for violation in outcome.violations[:50]:
            say(": ".join(violation))
        keep = bool(outcome.violations)
    except KeyboardInterrupt:
        keep = False
        raise typer.Exit(130) from None
    finally:
        if keep:
            say(f"The run failed. Its logs and data are in {folder}")
        else:
            shutil.rmtree(folder)
    print(json.dumps(summary(outcome) | {"seed": seed, "seconds": round(time.monotonic() - began)}))
    raise typer.Exit(keep)


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(main)
app()
