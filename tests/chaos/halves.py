"""One half of a run, on one server or on a Cluster: it plays, and then checks. Each has its own process."""

import asyncio
import pickle
import signal
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import uvloop

from tests.chaos.checker import pauses_in, violations_in
from tests.chaos.migration import crash_migrations
from tests.chaos.runs import play_under_faults, say, time_deaths
from tests.chaos.system import started


@dataclass
class Plan:
    folder: Path
    """Its name is the half's."""
    cluster: bool
    seed: str
    faults: int
    moves: int
    deaths: int
    crashes: int
    """In the migration of each released store."""


@dataclass
class Outcome:
    games: int = 0
    moves: int = 0
    faults: Counter = field(default_factory=Counter)
    errors: Counter = field(default_factory=Counter)
    checked: Counter = field(default_factory=Counter)
    pauses: list[float] = field(default_factory=list)
    violations: list[tuple[str, ...]] = field(default_factory=list)

    def __add__(self, other):
        return Outcome(**{name: ours + getattr(other, name) for name, ours in vars(self).items()})


async def _record(plan):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    async with started(plan.folder, cluster=plan.cluster) as system:
        say(f"{plan.folder.name}: playing")
        histories = {plan.folder.name: await play_under_faults(system, plan.seed, plan.faults, plan.moves)}
        if plan.deaths:
            say(f"{plan.folder.name}: timing {plan.deaths} deaths of a game replica")
            histories["deaths"] = await time_deaths(system, f"{plan.seed} deaths", plan.deaths)
    if plan.crashes:
        say(f"{plan.folder.name}: crashing migrations")
        histories["migration"] = await crash_migrations(plan.folder / "migration", plan.seed, plan.crashes)
    return histories


def run_half(plan):
    try:
        histories = uvloop.run(_record(plan))
    except asyncio.CancelledError:
        raise SystemExit from None
    except pytest.fail.Exception as failure:  # which is no Exception, and so would not reach the parent
        raise RuntimeError(failure.msg) from None
    finally:
        signal.signal(
            signal.SIGTERM, signal.SIG_DFL
        )  # uvloop leaves its handler, which would ignore the pool
    say(f"{plan.folder.name}: checking")
    outcome = Outcome()
    for name, history in histories.items():
        outcome.violations += [(name, *found) for found in violations_in(history, outcome.checked)]
        outcome.games += len(history.games)
        outcome.moves += history.moves
        outcome.faults.update(fault.name for fault in history.faults)
        outcome.pauses += [pause for pause, _ in pauses_in(history)]
        for (reason, _), count in history.errors.items():
            outcome.errors[reason] += count
    if outcome.violations:
        (plan.folder / "histories.pickle").write_bytes(pickle.dumps(histories))
    return outcome
