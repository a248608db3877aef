"""Reads the sorted sets that appends keep beside the games: the feed, the open games and the deadlines."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from itertools import chain

from femhundre_services.store.clock import StepWatch
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key
from femhundre_services.store.redis.script import Script

_RANGES = Script(__package__, "ranges")
_NODE_SECONDS = 1
_LEASE = Script(__package__, "lease")
_BRING_FORWARD = Script(__package__, "bring_forward")


async def read_feed(store: Store, after: Mapping[int, int], count: int) -> dict[int, list[tuple[str, int]]]:
    """For each partition of one slot group, the games past its position, each with its own position.

    A game is in its partition's feed once, and moves to the end at each milestone: when it starts, a round
    is scored, a player resigns or it ends.
    """
    bounds = chain.from_iterable((f"({position}", "+inf") for position in after.values())
    keys = [partition_key(partition, "feed") for partition in after]
    replies = await store.run(_RANGES, keys, ["BYSCORE", count, *bounds])
    return {
        partition: [(game.decode(), int(score)) for game, score in zip(reply[::2], reply[1::2], strict=True)]
        for partition, reply in zip(after, replies, strict=True)
    }


async def feed_pages(store: Store, partition: int, after: int = 0) -> AsyncIterator[list[tuple[str, int]]]:
    """One partition's feed from a position to its end. A game that moves meanwhile comes again."""
    while games := (await read_feed(store, {partition: after}, 1000))[partition]:
        after = games[-1][1]
        yield games


async def all_game_ids(store: Store) -> AsyncIterator[str]:
    """Every game that was there at the start, once, holding one partition's ids at a time."""
    for partition in range(store.partitions):
        for game_id in {game_id: None async for page in feed_pages(store, partition) for game_id, _ in page}:
            yield game_id


async def count_in_partitions(store: Store, name: str) -> int:
    """The size of "feed" (all games) or "deadlines" (live games) over all partitions."""
    return sum([await store.call("ZCARD", partition_key(p, name)) for p in range(store.partitions)])


async def count_games(store: Store) -> int:
    return await count_in_partitions(store, "feed")


async def count_live_games(store: Store) -> int:
    return await count_in_partitions(store, "deadlines")


async def open_game_ids(store: Store, player_id: str, after: str, count: int) -> list[str]:
    """The first of a player's open games whose ids sort after `after`."""

    async def read(group: Sequence[int]) -> list[bytes]:
        keys = [partition_key(partition, "open") for partition in group]
        bounds = [f"({player_id}:{after}", f"({player_id};"] * len(group)
        return list(chain.from_iterable(await store.run(_RANGES, keys, ["BYLEX", count, *bounds])))

    members = chain.from_iterable(await asyncio.gather(*map(read, store.slot_groups())))
    return sorted(member.decode().partition(":")[2] for member in members)[:count]


async def count_open_games(store: Store, player_id: str, at_most: int) -> int:
    """A Cluster node that is away is left out, so that it does not keep everyone from starting games."""

    async def count(group: Sequence[int]) -> int:
        keys = [partition_key(partition, "open") for partition in group]
        bounds = [f"({player_id}:", f"({player_id};"] * len(group)
        try:
            async with asyncio.timeout(_NODE_SECONDS if store.is_cluster else None):
                return sum(map(len, await store.run(_RANGES, keys, ["BYLEX", at_most, *bounds])))
        except (StoreUnavailable, TimeoutError):
            if not store.is_cluster:
                raise
            return 0

    return min(sum(await asyncio.gather(*map(count, store.slot_groups()))), at_most)


async def all_open_game_ids(store: Store) -> set[str]:
    """The games that have not ended, and that some player has not resigned."""
    reads = (store.call("ZRANGE", partition_key(p, "open"), 0, -1) for p in range(store.partitions))
    return {member.decode().partition(":")[2] for member in chain(*await asyncio.gather(*reads))}


async def due_game_ids(store: Store, until: int) -> AsyncIterator[str]:
    """The games whose deadlines come no later than a time."""
    for partition in range(store.partitions):
        for game in await store.call(
            "ZRANGE", partition_key(partition, "deadlines"), "-inf", until, "BYSCORE"
        ):
            yield game.decode()


def deadline_step_watch(store: Store, on_step: Callable[[int], Awaitable[None]]) -> StepWatch:
    return StepWatch(store, "fh:{meta}:deadlines", on_step)


async def bring_deadlines_forward(store: Store, by: int) -> None:
    """A deadline that comes too early does no harm: whoever leases it sets it again from the log."""
    for partition in range(store.partitions):
        await store.run(_BRING_FORWARD, [partition_key(partition, "deadlines")], [by], replicated=False)


async def lease_due_games(store: Store, group: Sequence[int], now: int, until: int, count: int) -> list[str]:
    """Lease up to `count` passed deadlines in each partition of one slot group."""
    keys = [partition_key(partition, "deadlines") for partition in group]
    return [game.decode() for game in await store.run(_LEASE, keys, [now, until, count], replicated=False)]
