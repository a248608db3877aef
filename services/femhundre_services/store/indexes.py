"""Reads the sorted sets that appends keep beside the games: the feed, the open games and the deadlines."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from itertools import chain

from femhundre_services.store.connection import Store
from femhundre_services.store.keys import partition_key
from femhundre_services.store.script import Script

_RANGES = Script(__package__, "ranges")
_LEASE = Script(__package__, "lease")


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


async def all_game_ids(store: Store) -> AsyncIterator[str]:
    """Every game that was there at the start, once, holding one partition's ids at a time."""
    for partition in range(store.partitions):
        seen: set[str] = set()
        position = 0
        while games := (await read_feed(store, {partition: position}, 1000))[partition]:
            position = games[-1][1]
            for game_id, _ in games:
                if game_id not in seen:
                    seen.add(game_id)
                    yield game_id


async def count_in_partitions(store: Store, name: str) -> int:
    """The size of "feed" (all games) or "deadlines" (live games) over all partitions."""
    return sum([await store.call("ZCARD", partition_key(p, name)) for p in range(store.partitions)])


async def open_game_ids(store: Store, player_id: str, after: str, count: int) -> list[str]:
    """The first of a player's open games whose ids sort after `after`."""

    async def read(group: Sequence[int]) -> list[bytes]:
        keys = [partition_key(partition, "open") for partition in group]
        bounds = [f"({player_id}:{after}", f"({player_id};"] * len(group)
        return list(chain.from_iterable(await store.run(_RANGES, keys, ["BYLEX", count, *bounds])))

    members = chain.from_iterable(await asyncio.gather(*map(read, store.slot_groups())))
    return sorted(member.decode().partition(":")[2] for member in members)[:count]


async def lease_due_games(store: Store, group: Sequence[int], now: int, until: int, count: int) -> list[str]:
    """Lease up to `count` passed deadlines in each partition of one slot group."""
    keys = [partition_key(partition, "deadlines") for partition in group]
    return [game.decode() for game in await store.run(_LEASE, keys, [now, until, count], replicated=False)]
