"""The faults. Each strikes a process that this run started, and returns when that process is well again."""

import asyncio

from femhundre_services.store.keys import partition_key
from tests.support.waiting import eventually

_SERVICES_BY_WEIGHT = ("game", "game", "game", "scoring", "lobby")


def _some_service(system, dice):
    return dice.choice(system.services[dice.choice(_SERVICES_BY_WEIGHT)])


def _some_key(dice):
    """A key of a partition of games or, now and then, of one of the slots that all games share."""
    shared = [f"fh:{{{tag}}}:" for tag in ("lobby", "players", "results", "meta")]
    return dice.choice(shared) if dice.random() < 0.25 else partition_key(dice.randrange(32), "")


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
    """Some freezes outlast the clients' patience, so it wakes to requests that others have served."""
    await _frozen(_some_service(system, dice), asyncio.sleep(dice.uniform(0.3, 4)))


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
    system.wire.to_drop = dice.randint(1, 8)
    await eventually(lambda: not system.wire.to_drop, 60)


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
    """It wakes up deposed, and does not know it at first."""
    primary, replica = await system.redis.pair_of(_some_key(dice))
    await _frozen(primary, system.redis.promoted(replica))


async def hand_over_primary(system, dice):
    _, replica = await system.redis.pair_of(_some_key(dice))
    await replica.ask("CLUSTER", "FAILOVER")
    await system.redis.promoted(replica)


async def replace_node(system, dice):
    primary, replica = await system.redis.pair_of(_some_key(dice))
    await system.redis.replace(replica, primary)


async def move_slot(system, dice):
    await system.redis.move_slot(_some_key(dice), pause=dice.uniform(0, 0.8))


OF_SERVICES = (kill_service, freeze_service)
OF_ONE_SERVER = (kill_redis, freeze_redis, drop_replies, fill_memory)
OF_A_CLUSTER = (
    kill_primary_ahead_of_replica,
    move_slot,
    freeze_primary,
    drop_waiting_replies,
    kill_primary,
    fill_memory,
    hand_over_primary,
    replace_node,
)
