"""Reads the sorted sets that appends keep beside the games: the milestones, open games and deadlines."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import chain

from femhundre_services.store.clock import StepWatch
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import (
    EVICTIONS,
    LAST_MILESTONE,
    LATEST_ACTIVITY,
    MILESTONES,
    partition_key,
    partition_of,
    stream_key,
)
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside_ids

_RANGES = Script(__package__, "ranges")
_NODE_SECONDS = 1
_ALL = 2**31
_LEASE = Script(__package__, "lease")
_EVICT = Script(__package__, "evict")
_BRING_FORWARD = Script(__package__, "bring_forward")


async def milestone_pages(store: Store, partition: int) -> AsyncIterator[list[tuple[str, int]]]:
    """A partition's games, each with its position, in the order of their last milestones.

    A game moves to the end when it starts, a round is scored, a player resigns or it ends.
    So the same game may be given more than once.
    """
    key, after = partition_key(partition, MILESTONES), 0
    while page := await store.call(
        "ZRANGE", key, f"({after}", "+inf", "BYSCORE", "LIMIT", 0, 1000, "WITHSCORES"
    ):
        yield [(game.decode(), int(position)) for game, position in zip(page[::2], page[1::2], strict=True)]
        after = int(page[-1])


async def game_ids_in_redis(store: Store) -> list[str]:
    partitions = range(store.partitions)
    pages = [page for partition in partitions async for page in milestone_pages(store, partition)]
    return list({game_id: None for page in pages for game_id, _ in page})


async def all_game_ids(store: Store) -> AsyncIterator[str]:
    """Every game that was there at the start, once. Those that have a result come first, in that order."""
    # A game that leaves Redis has a result by then, so Redis is read first.
    others, results = dict.fromkeys(await game_ids_in_redis(store)), ResultLog(store)
    set_aside = await set_aside_ids(store)
    async for game_id in results.game_ids(await results.last_position()):
        others.pop(game_id, None)
        if game_id not in set_aside:
            yield game_id
    for game_id in others:
        yield game_id


async def evict(store: Store, game_id: str, head: str) -> bool:
    """Delete all that a game has in its partition, if its stream still ends at `head`."""
    partition = partition_of(game_id, store.partitions)
    names = (MILESTONES, LAST_MILESTONE, "deadlines", "sheets", LATEST_ACTIVITY, EVICTIONS)
    keys = [stream_key(game_id, store.partitions), *(partition_key(partition, name) for name in names)]
    return bool(await store.run(_EVICT, keys, [game_id, head]))


async def count_evictions(store: Store, game_id: str) -> int:
    """In the game's partition."""
    return int(
        await store.call("GET", partition_key(partition_of(game_id, store.partitions), EVICTIONS)) or 0
    )


async def _count_in_partitions(store: Store, name: str) -> int:
    return sum([await store.call("ZCARD", partition_key(p, name)) for p in range(store.partitions)])


async def count_games(store: Store) -> int:
    return await _count_in_partitions(store, MILESTONES) + await ResultLog(store).count_moved()


async def count_live_games(store: Store) -> int:
    return await _count_in_partitions(store, "deadlines")


async def is_live(store: Store, game_id: str) -> bool:
    """Every game has a deadline until its result is stored."""
    deadlines = partition_key(partition_of(game_id, store.partitions), "deadlines")
    return await store.call("ZSCORE", deadlines, game_id) is not None


async def open_game_ids(store: Store, player_id: str, after: str, count: int) -> list[str]:
    """The first of a player's open games whose ids sort after `after`."""

    async def read(group: Sequence[int]) -> list[bytes]:
        keys = [partition_key(partition, "open") for partition in group]
        bounds = [f"({player_id}:{after}", f"({player_id};"] * len(group)
        return list(chain.from_iterable(await store.run(_RANGES, keys, [count, *bounds])))

    members = chain.from_iterable(await asyncio.gather(*map(read, store.slot_groups())))
    return sorted(member.decode().partition(":")[2] for member in members)[:count]


async def open_games_of(store: Store, player_id: str) -> list[str]:
    return await open_game_ids(store, player_id, "", _ALL)


async def count_open_games(store: Store, player_id: str, at_most: int) -> int:
    """A Cluster node that is away is left out, so that it does not keep everyone from starting games."""

    async def count(group: Sequence[int]) -> int:
        keys = [partition_key(partition, "open") for partition in group]
        bounds = [f"({player_id}:", f"({player_id};"] * len(group)
        try:
            async with asyncio.timeout(_NODE_SECONDS if store.is_cluster else None):
                return sum(map(len, await store.run(_RANGES, keys, [at_most, *bounds])))
        except (StoreUnavailable, TimeoutError):
            if not store.is_cluster:
                raise
            return 0

    return min(sum(await asyncio.gather(*map(count, store.slot_groups()))), at_most)


async def all_open_game_ids(store: Store) -> set[str]:
    """The games that have not ended, and that some player has not resigned."""
    reads = (store.call("ZRANGE", partition_key(p, "open"), 0, -1) for p in range(store.partitions))
    return {member.decode().rpartition(":")[2] for member in chain(*await asyncio.gather(*reads))}


async def due_game_ids(store: Store, until: int | str = "+inf") -> AsyncIterator[str]:
    """The games whose deadlines come no later than a time. Every game has one until its result is stored."""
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
