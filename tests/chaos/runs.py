"""Starts a system of real processes, and plays on it while faults strike."""

import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from femhundre_services.store.opening import open_store
from tests.chaos import faults
from tests.chaos.checker import RESUME_SECONDS
from tests.chaos.history import History
from tests.chaos.workload import SETTINGS, playing
from tests.support.children import Service
from tests.support.topologies import Cluster, Single
from tests.support.waiting import eventually
from tests.support.wire import Wire, wire_to

_REPLICAS = {"game": 3, "scoring": 2, "lobby": 2}
_TABLES = 24
_STUCK_SECONDS = 30


@dataclass
class System:
    redis: Single
    wire: Wire | None
    services: dict[str, list[Service]]

    @property
    def targets(self):
        return {name: [replica.target for replica in replicas] for name, replicas in self.services.items()}

    @property
    def every_service(self):
        return [replica for replicas in self.services.values() for replica in replicas]


@asynccontextmanager
async def started(folder, *, cluster):
    async with AsyncExitStack() as stack:
        redis = await stack.enter_context((Cluster if cluster else Single)(folder)).start()
        wire = None if cluster else await stack.enter_async_context(wire_to(redis.nodes[0].port))
        settings = SETTINGS | {"redis": (wire or redis).url, "wait_replicas": int(cluster)}
        services = {
            name: [Service(name, folder, **settings) for _ in range(n)] for name, n in _REPLICAS.items()
        }
        system = System(redis, wire, services)
        async with asyncio.TaskGroup() as starting:
            for service in system.every_service:
                stack.callback(service.kill)
                starting.create_task(service.start(attempts=3))
        yield system


async def _conclude(system, workload):
    history = workload.history
    history.surprises += [f"{s.log.stem} ended by itself" for s in system.every_service if not s.running]
    async with open_store(system.redis.url, timeout=20) as store:
        await workload.finish(store, _STUCK_SECONDS)
    history.service_logs = "".join(service.log.read_text() for service in system.every_service)
    return history


async def _moves_made(history, count):
    """Wait for a number of moves. If play stands still instead, go on: the checker will say so."""
    while history.moves < count:
        before = history.moves
        try:
            await eventually(lambda before=before: history.moves > before, _STUCK_SECONDS)
        except TimeoutError:
            history.surprises.append(f"no move was made for {_STUCK_SECONDS} s")
            return


async def time_deaths(system, seed, deaths):
    """Kill game replicas under a light load, in games where nobody waits for anything but the server."""
    history, dice = History(shown_is_durable=True), random.Random(seed)
    async with playing(history, system.targets, tables=4, seed=seed, kinds=("bots", "players")) as workload:
        for _ in range(deaths):
            await _moves_made(history, history.moves + 50)
            victim = dice.choice(system.services["game"])
            history.timed_deaths.append(time.time())
            history.faults.append((time.time(), "kill_service"))
            victim.kill()
            await asyncio.sleep(RESUME_SECONDS)
            await victim.start()
        return await _conclude(system, workload)


async def play_under_faults(system, seed, count, moves):
    """Faults of services and faults of Redis come in two lanes at once, spread evenly over the moves."""
    is_cluster = isinstance(system.redis, Cluster)
    history = History(shown_is_durable=not is_cluster)

    async def lane(kinds, share, dice):
        waiting = []
        for number in range(share):
            # Some moves between one fault and the next, so that each meets live traffic.
            await _moves_made(history, max(moves * (number + 0.5) / share, history.moves + 30))
            waiting = waiting or dice.sample(kinds, len(kinds))
            fault = waiting.pop()
            history.faults.append((time.time(), fault.__name__))
            if len(history.faults) % 10 == 0:
                print(f"  {len(history.faults)} faults, {history.moves} moves", file=sys.stderr)
            await fault(system, dice)

    async with playing(history, system.targets, tables=_TABLES, seed=seed) as workload:
        async with asyncio.TaskGroup() as lanes:
            of_redis = faults.OF_A_CLUSTER if is_cluster else faults.OF_ONE_SERVER
            lanes.create_task(lane(faults.OF_SERVICES, count // 2, random.Random(f"{seed} services")))
            lanes.create_task(lane(of_redis, count - count // 2, random.Random(f"{seed} redis")))
        if is_cluster:
            await system.redis.settle()
        await _moves_made(history, moves)
        return await _conclude(system, workload)
