"""What Redis knows about the archive: which games have moved there, and how far the archiver has come."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import ARCHIVED, partition_key, partition_of, reviews_key, stream_key
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog

if TYPE_CHECKING:
    from femhundre_services.store.archive.connection import Archive

_EVICT = Script(__package__, "evict")
_SAVE_POSITION = Script(__package__, "save_archived_position")
_POSITION_KEY = "fh:{results}:archived"


async def archived_head(store: Store, game_id: str) -> str | None:
    """The id of the last entry that the game's stream had, or None if the game has not moved."""
    head = await store.call("HGET", partition_key(partition_of(game_id, store.partitions), ARCHIVED), game_id)
    return head.decode() if head else None


async def archived_heads(store: Store, game_ids: Sequence[str]) -> list[str | None]:
    return await asyncio.gather(*(archived_head(store, game_id) for game_id in game_ids))


async def count_archived(store: Store) -> int:
    return sum([await store.call("HLEN", partition_key(p, ARCHIVED)) for p in range(store.partitions)])


async def count_waiting(store: Store) -> int:
    """The ended games that are still in Redis."""
    return max(await ResultLog(store).count() - await count_archived(store), 0)


async def evict(store: Store, game_id: str, head: str) -> bool:
    """Mark a game as moved and delete its stream, sheet and reviews, if the stream still ends at `head`."""
    partition = partition_of(game_id, store.partitions)
    keys = [partition_key(partition, name) for name in (ARCHIVED, "sheets")]
    keys = [stream_key(game_id, store.partitions), *keys, reviews_key(game_id, store.partitions)]
    # A failover that loses this leaves the game in both stores, which is harmless.
    return bool(await store.run(_EVICT, keys, [game_id, head], replicated=False))


async def archived_position(store: Store) -> int:
    """The archiver's checkpoint in the log of results."""
    return int(await store.call("GET", _POSITION_KEY) or 0)


async def save_archived_position(store: Store, position: int, game_id: str) -> None:
    await store.run(_SAVE_POSITION, [_POSITION_KEY, RESULTS_KEY], [position, game_id], replicated=False)


@dataclass(frozen=True)
class ArchiveStatus:
    place: str
    healthy: bool
    problem: str
    games: int
    backlog: int
    """The ended games that are still in Redis, whether or not their time has come."""
    overdue_seconds: int
    """For how long the next of them has been due."""


async def archive_status(store: Store, archive: "Archive", after_seconds: float) -> ArchiveStatus:
    problem, overdue = "", 0
    try:
        await archive.holds_games()
        if await archive.is_locked():
            problem = (
                f"Games cannot move to the archive in {archive.place}, because it is locked: "
                "end the transaction that another program has open there"
            )
    except ArchiveUnavailable as error:
        problem = str(error)
    for _, result in await ResultLog(store).page(await archived_position(store), 1):
        overdue = max(int(clock.seconds() - after_seconds - result.end_time.seconds), 0) if result else 0
    games, backlog = await count_archived(store), await count_waiting(store)
    return ArchiveStatus(archive.place, not problem, problem, games, backlog, overdue)
