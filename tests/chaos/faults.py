"""The faults. Each strikes a process that this run started, and returns when that process is well again."""

import asyncio
import sqlite3
import sys
from contextlib import closing

from femhundre_services.store.redis.keys import partition_key
from tests.chaos.system import PARTITIONS
from tests.support.children import Child
from tests.support.waiting import eventually

_SERVICES_BY_WEIGHT = ("game", "game", "game", "scoring", "lobby")


def _some_service(system, dice):
    return dice.choice(system.services[dice.choice(_SERVICES_BY_WEIGHT)])


def _some_key(dice):
    """A key of a partition of games or, now and then, of one of the slots that all games share."""
    shared = [f"fh:{{{tag}}}:" for tag in ("lobby", "players", "results", "meta")]
    return dice.choice(shared) if dice.random() < 0.25 else partition_key(dice.randrange(PARTITIONS), "")


async def _frozen(child, until):
    child.freeze()
    try:
        await until
    finally:
        child.thaw()


async def kill_service(system, dice):
    service = _some_service(system, dice)
    service.kill()
    await asyncio.sleep(dice.uniform(0, 0.5))
    await service.start(attempts=20)


async def freeze_service(system, dice):
    """Some freezes outlast the clients' time-out, so the replica wakes to requests answered elsewhere."""
    await _frozen(_some_service(system, dice), asyncio.sleep(dice.uniform(0.3, 4)))


async def _partition(system, nodes, user, dice):
    replies_only, seconds = dice.random() < 0.4, dice.uniform(1, 6)
    await system.network.ask("partition", [node.port for node in nodes], user, replies_only, seconds)


async def cut_off_service(system, dice):
    """It serves clients, but cannot reach Redis or gets no replies. Its writes may arrive late."""
    await _partition(system, system.redis.nodes, _some_service(system, dice).user, dice)


async def cut_off_redis(system, dice):
    """No service reaches one primary. The other nodes do, so it is not replaced."""
    primary, _ = await system.redis.pair_of(_some_key(dice))
    await _partition(system, [primary], "", dice)


async def skew_service(system, dice):
    """The clock stays wrong until this fault next picks that replica."""
    clock = _some_service(system, dice).clock
    clock.set(dice.choice([seconds for seconds in (0, 12, -12, 3600, -3600) if seconds != clock.seconds]))
    await asyncio.sleep(2)


async def step_clock(system, dice):
    """Redis's clock, which decides, jumps forwards or back, and is then corrected."""
    for seconds in (dice.choice((3600, 3600, -3600, 12, -12)), 0):
        system.redis_clock.set(seconds)
        await asyncio.sleep(dice.uniform(2, 3.5))


async def fill_disk(system, dice):
    """Redis exits at the first write that its journal cannot take, and is restarted once there is room."""
    (node,) = system.redis.nodes
    await asyncio.to_thread(system.disk.fill)
    await eventually(lambda: not node.running, 60)
    system.disk.make_room()
    await node.start()


async def fill_memory(system, dice):
    primary, _ = await system.redis.pair_of(_some_key(dice))

    async def refusals():
        return (await primary.ask("INFO", "errorstats")).get("errorstat_OOM", {}).get("count", 0)

    async def is_full():
        # Lowered step by step, since freed buffers make room again.
        memory = await primary.ask("INFO", "memory")
        await primary.ask(
            "CONFIG", "SET", "maxmemory", memory["used_memory"] - memory["mem_not_counted_for_evict"]
        )
        return await refusals() > before

    before = await refusals()
    await eventually(is_full, 60)
    await asyncio.sleep(dice.uniform(0.1, 1))
    await primary.ask("CONFIG", "SET", "maxmemory", 0)


async def kill_redis(system, dice):
    (node,) = system.redis.nodes
    node.kill()
    await asyncio.sleep(dice.uniform(0, 0.5))
    await node.start()


async def freeze_redis(system, dice):
    await _frozen(system.redis.nodes[0], asyncio.sleep(dice.uniform(0.2, 3)))


async def drop_replies(system, dice):
    await system.network.ask("lose_append_replies", system.redis.nodes[0].port, dice.randint(1, 8))


async def drop_waiting_replies(system, dice):
    """With the replica frozen, appends commit and then wait for it. Their connections are cut meanwhile."""
    primary, replica = await system.redis.pair_of(_some_key(dice))

    async def cut():
        await asyncio.sleep(dice.uniform(0.2, 0.6))
        await primary.ask("CLIENT", "KILL", "TYPE", "normal")

    await _frozen(replica, cut())


async def kill_primary(system, dice):
    primary, replica = await system.redis.pair_of(_some_key(dice))
    primary.kill()
    await system.redis.promoted(replica)
    await primary.start()


async def kill_primary_ahead_of_replica(system, dice):
    """The failover that loses writes: the primary's last commits never reach its replica."""
    primary, replica = await system.redis.pair_of(_some_key(dice))

    async def run_ahead():
        await primary.ask("CLIENT", "KILL", "TYPE", "replica")
        await asyncio.sleep(dice.uniform(0.2, 0.6))
        primary.kill()

    await _frozen(replica, run_ahead())
    await system.redis.promoted(replica)
    await primary.start()


async def freeze_primary(system, dice):
    """The primary is replaced while frozen, and at first still acts as primary when it thaws."""
    primary, replica = await system.redis.pair_of(_some_key(dice))
    await _frozen(primary, system.redis.promoted(replica))


async def hand_over_primary(system, dice):
    await system.redis.hand_over(_some_key(dice))


async def replace_node(system, dice):
    primary, replica = await system.redis.pair_of(_some_key(dice))
    await system.redis.replace(replica, primary)
    system.list_nodes()


async def move_slot(system, dice):
    await system.redis.move_slot(_some_key(dice), pause=dice.uniform(0, 0.8))


async def stop_archive(system, dice):
    """PostgreSQL crashes. SQLite has no server, so its file is locked for a while."""
    if system.postgres:
        system.postgres.kill()
        await asyncio.sleep(dice.uniform(0.5, 3))
        await system.postgres.start()
    else:
        path = system.archive.removeprefix("sqlite:///")
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as file:
            await asyncio.to_thread(file.execute, "BEGIN EXCLUSIVE")
            await asyncio.sleep(dice.uniform(1, 7))


async def kill_archive_command(system, dice):
    """It races the game replicas' archiver, and is killed unless it has finished."""
    arguments = ["archive", "--redis", system.url, "--archive", system.archive]
    command = Child([sys.executable, "-m", "femhundre_services", *arguments], system.folder / "archive.log")
    command.spawn()
    try:
        await asyncio.sleep(dice.uniform(1, 4))
    finally:
        command.kill()


async def fill_archives_disk(system, dice):
    """On the Cluster's half, where the small disk holds the SQLite file."""
    await asyncio.to_thread(system.disk.fill)
    await asyncio.sleep(dice.uniform(2, 4))
    system.disk.make_room()


_OF_ONE_SERVER = (kill_redis, freeze_redis, drop_replies, fill_memory, cut_off_redis)
_OF_A_CLUSTER = (
    kill_primary_ahead_of_replica,
    move_slot,
    freeze_primary,
    drop_waiting_replies,
    kill_primary,
    fill_memory,
    hand_over_primary,
    replace_node,
    cut_off_redis,
)
STOP_PLAY = {*_OF_ONE_SERVER, *_OF_A_CLUSTER, fill_disk}
"""No other fault excuses a late clock."""


def of_services(system):
    kinds = [kill_service, freeze_service, cut_off_service, stop_archive, kill_archive_command]
    if system.every_service[0].clock:
        kinds.append(skew_service)
    if system.disk and system.is_cluster:
        kinds.append(fill_archives_disk)
    return kinds


def of_redis(system):
    if system.is_cluster:
        return list(_OF_A_CLUSTER)
    optional = {fill_disk: system.disk, step_clock: system.redis_clock}
    return [*_OF_ONE_SERVER, *(fault for fault, means in optional.items() if means)]
