"""`make chaos`. Progress goes to standard error, and the last line of standard output is JSON."""

import asyncio
import json
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
import uvloop

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

from tests.chaos.checker import pauses_in, violations_in
from tests.chaos.runs import play_under_faults, started, time_deaths


class Topology(StrEnum):
    SINGLE = "single"
    CLUSTER = "cluster"


def say(text):
    print(text, file=sys.stderr, flush=True)


async def record(folder, topologies, seed, faults, moves, deaths, minutes):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    histories = {}
    share = -(-faults // len(topologies)), -(-moves // len(topologies))
    async with asyncio.timeout(60 * minutes):
        for topology in topologies:
            async with started(folder, cluster=topology is Topology.CLUSTER) as system:
                if topology is Topology.SINGLE and deaths:
                    say(f"Timing {deaths} deaths of a game replica")
                    histories["deaths"] = await time_deaths(system, f"{seed} deaths", deaths)
                say(f"Playing {share[1]} moves under {share[0]} faults: {topology}")
                histories[topology.value] = await play_under_faults(system, f"{seed} {topology}", *share)
    return histories


def summary(histories, violations):
    faults = Counter(name for history in histories for _, name in history.faults)
    games = [game for history in histories for game in history.games]
    messages = [data for game in games for watch in game.watches for _, data in watch.messages]
    errors = Counter()
    for history in histories:
        for (reason, _), count in history.errors.items():
            errors[reason] += count
    return {
        "faults": faults.total(),
        "moves": sum(history.moves for history in histories),
        "violations": len(violations),
        "games": len(games),
        "messages_checked": len(messages),
        "resume_seconds": [round(pause, 2) for history in histories for pause in pauses_in(history)],
        "faults_by_kind": dict(sorted(faults.items())),
        "errors_met": dict(sorted(errors.items())),
        "violations_by_kind": Counter(violations),
    }


def main(
    full: Annotated[bool, typer.Option("--full", help="200 faults and 100,000 moves.")] = False,
    seed: Annotated[int, typer.Option(help="Settles the faults, their order and the kinds of game.")] = 1,
    faults: Annotated[int | None, typer.Option(min=0, help="Default: 32.")] = None,
    moves: Annotated[int | None, typer.Option(min=0, help="At least this many. Default: 6,000.")] = None,
    deaths: Annotated[int | None, typer.Option(min=0, help="Timed deaths, besides. Default: 3.")] = None,
    only: Annotated[Topology | None, typer.Option(help="Default: half on each.")] = None,
    minutes: Annotated[float, typer.Option(help="Give up after this long.")] = 40,
) -> None:
    """Play under faults, then check what the clients saw. Exits with 1 on any violation."""
    usual = (200, 100_000, 10) if full else (32, 6000, 3)
    sizes = [default if n is None else n for n, default in zip((faults, moves, deaths), usual, strict=True)]
    folder, began, keep = Path(tempfile.mkdtemp(prefix="femhundre-chaos-")), time.monotonic(), True
    try:
        histories = uvloop.run(record(folder, [only] if only else list(Topology), seed, *sizes, minutes))
        say("Checking")
        violations = [(name, *found) for name in histories for found in violations_in(histories[name])]
        for violation in violations[:50]:
            say(": ".join(violation))
        if keep := bool(violations):
            (folder / "histories.pickle").write_bytes(pickle.dumps(histories))
    except (KeyboardInterrupt, asyncio.CancelledError):
        keep = False
        raise typer.Exit(130) from None
    finally:
        if keep:
            say(f"The run failed. Its logs and data are in {folder}")
        else:
            shutil.rmtree(folder)
    figures = summary(histories.values(), [kind for _, kind, *_ in violations])
    print(json.dumps(figures | {"seed": seed, "seconds": round(time.monotonic() - began)}))
    raise typer.Exit(bool(violations))


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(main)
app()
