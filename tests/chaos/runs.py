"""Plays on a system while faults strike."""

import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager

from femhundre_services.store.opening import open_store
from tests.chaos import faults
from tests.chaos.checker import RESUME_SECONDS
from tests.chaos.historian import reading_the_past
from tests.chaos.history import Fault, History
from tests.chaos.workload import playing
from tests.support.waiting import eventually

_TABLES = 18
_STUCK_SECONDS = 120
_ARCHIVING_SECONDS = 60
_RATED_GAMES = 3
_RECOVERY_SECONDS, _CALM_MOVES = 3, 100


def say(text):
    print(time.strftime("%H:%M:%S"), text, file=sys.stderr, flush=True)


def _store_of(system):
    return open_store(system.url, archive=system.archive, timeout=20)


async def _conclude(system, workload, historian=None):
    history = workload.history
    say(f"{system.folder.name}: letting the games end, after {history.moves} moves")
    history.surprises += [f"{s.log.stem} ended by itself" for s in system.every_service if not s.running]
    async with _store_of(system) as store:
        await workload.finish(store, _STUCK_SECONDS)
        if historian:
            await historian.finish(store, _ARCHIVING_SECONDS)
    history.service_logs = system.new_log_lines()
    return history


async def _play_until(history, is_enough):
    """If play stands still instead, go on: the checker will say so."""
    while not is_enough():
        before = history.moves
        try:
            await eventually(lambda before=before: history.moves > before, _STUCK_SECONDS)
        except TimeoutError:
            history.surprises.append(f"no move was made for {_STUCK_SECONDS} s")
            return


async def _moves_made(history, count):
    await _play_until(history, lambda: history.moves >= count)


@asynccontextmanager
async def _noted(system, history, name, stops_play=False):
    history.faults.append(fault := Fault(name, time.monotonic(), stops_play=stops_play))
    yield
    fault.ended = time.monotonic()
    say(f"{system.folder.name}: {name} for {fault.ended - fault.began:.1f} s, {history.moves} moves so far")


async def time_deaths(system, seed, deaths):
    """Kill game replicas under a light load and no other fault, so that every pause and deadline counts."""
    history, dice = History(shown_is_durable=True), random.Random(seed)
    kinds = ("bots", "players", "absent")
    async with playing(
        history, system.targets, system.sockets, tables=6, seed=seed, kinds=kinds, target=100
    ) as workload:
        for _ in range(deaths):
            await _moves_made(history, history.moves + 50)
            victim = dice.choice(system.services["game"])
            async with _noted(system, history, "kill_service"):
                history.timed_deaths.append(time.monotonic())
                victim.kill()
                await asyncio.sleep(RESUME_SECONDS)
                await victim.start()
        return await _conclude(system, workload)


async def play_under_faults(system, seed, count, moves):
    """Faults of services and faults of Redis are injected concurrently, spread evenly over the moves.

    Every kind strikes at least once, even if that makes more than `count`.
    """
    history = History(shown_is_durable=not system.is_cluster)

    async def lane(kinds, share, dice):
        share, waiting = max(share, len(kinds)), []
        for number in range(share):
            # Some moves between one fault and the next, so that each meets live traffic.
            await _moves_made(history, max(moves * (number + 0.5) / share, history.moves + 30))
            if not waiting:
                waiting = dice.sample(kinds, len(kinds))
            fault = waiting.pop(0)
            async with _noted(system, history, fault.__name__, fault in faults.STOP_PLAY):
                await fault(system, dice)
                if fault in faults.STOP_PLAY and system.is_cluster:
                    await system.redis.settle()

    async with AsyncExitStack() as stack:
        workload = await stack.enter_async_context(
            playing(history, system.targets, system.sockets, tables=_TABLES, seed=seed)
        )
        async with _store_of(system) as store:
            historian = await stack.enter_async_context(reading_the_past(workload, store, seed))
        organiser = workload.hold_tournaments(f"{seed} tournaments")
        of_services = [*faults.of_services(system), organiser.kill_lobbies_as_a_heat_starts]
        async with asyncio.TaskGroup() as lanes:
            lanes.create_task(lane(of_services, count // 2, random.Random(f"{seed} services")))
            lanes.create_task(
                lane(faults.of_redis(system), count - count // 2, random.Random(f"{seed} redis"))
            )
        await asyncio.sleep(_RECOVERY_SECONDS)
        history.calm_from, archived = time.monotonic(), system.games_archived()
        moves = max(moves, history.moves + _CALM_MOVES)
        await _play_until(history, lambda: history.moves >= moves and workload.rated_games >= _RATED_GAMES)
        await _conclude(system, workload, historian)
    history.archived_by = [now - then for now, then in zip(system.games_archived(), archived, strict=True)]
    return history
