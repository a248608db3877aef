"""Damaged games and results that an operator has taken out of use. Their bytes are kept.

A game's stream is renamed, and an archived game's rows stay where they are. Its key then holds a tombstone.
"""

import json
from collections.abc import Collection
from functools import partial

from femhundre_services.store import clock
from femhundre_services.store.archive import result_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import (
    HEX_ID,
    LAST_MILESTONE,
    LATEST_ACTIVITY,
    MILESTONE_CHANNEL,
    MILESTONES,
    partition_key,
    partition_of,
    stream_key,
    wake_channel,
)
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import KEPT_RESULTS, WAITING, ResultLog

TOMBSTONE = b"set aside"
"""What the game's key then holds, in place of a stream."""
_SET_ASIDE = Script(__package__, "set_aside")
_SET_RESULT_ASIDE = Script(__package__, "set_result_aside")
_GAMES = "fh:{meta}:set-aside"
"""For each game, when it was set aside and who had it open."""
_NEWS_SECONDS = 7 * 24 * 3600
_PAST_EVERY_VERSION = 2**32


def kept_key(store: Store, game_id: str) -> str:
    return partition_key(partition_of(game_id, store.partitions), f"aside:{game_id}")


async def is_indexed(store: Store, game_id: str) -> bool:
    """Whether the store has had such a game, even if its log is gone."""
    milestones = partition_key(partition_of(game_id, store.partitions), MILESTONES)
    return await store.call("ZSCORE", milestones, game_id) is not None or await ResultLog(store).has(game_id)


async def set_aside(store: Store, game_id: str) -> bool:
    """False if it was set aside already. A repeat finishes an attempt that was cut short."""
    partition = partition_of(game_id, store.partitions)
    members = await store.call("ZRANGE", partition_key(partition, "open"), 0, -1)
    owners = [owner for owner, _, game in (m.decode().rpartition(":") for m in members) if game == game_id]
    players = list(filter(HEX_ID.fullmatch, owners))
    await store.call(
        "HSETNX", _GAMES, game_id, json.dumps({"time": int(clock.seconds()), "players": players})
    )
    names = (MILESTONES, LAST_MILESTONE, "deadlines", "open", "sheets", LATEST_ACTIVITY)
    keys = [stream_key(game_id, store.partitions), kept_key(store, game_id)]
    keys += [partition_key(partition, name) for name in names]
    wakeup = f"{game_id}{_PAST_EVERY_VERSION}-0"
    arguments: list[str | bytes] = [
        game_id,
        TOMBSTONE,
        wakeup,
        wake_channel(partition),
        MILESTONE_CHANNEL,
        *owners,
    ]
    return bool(await store.run(_SET_ASIDE, keys, arguments))


async def set_aside_ids(store: Store) -> set[str]:
    return {game_id.decode() for game_id in await store.call("HKEYS", _GAMES)}


async def lately_set_aside(store: Store, player_id: str) -> list[str]:
    """The games that were taken from among this player's open ones in the last week."""
    stored, since = await store.call("HGETALL", _GAMES), clock.seconds() - _NEWS_SECONDS
    games = zip(stored[::2], map(json.loads, stored[1::2]), strict=True)
    return sorted(game.decode() for game, it in games if player_id in it["players"] and it["time"] > since)


async def make_way(store: Store, game_id: str) -> None:
    """Forget a game that was set aside, so that a sound copy of it can be stored."""
    if await store.call("MGET", key := stream_key(game_id, store.partitions)) == [TOMBSTONE]:
        await store.call("DEL", key, kept_key(store, game_id))
    await store.call("HDEL", _GAMES, game_id)


async def set_result_aside(store: Store, position: int, game_ids: Collection[str]) -> bool:
    """`game_ids` are the games that the result may have stood for."""
    log = ResultLog(store).log
    entries = await log.page(position - 1, 1, position)
    for _, stored in entries:
        keys = [log.key, log.trimmed_key, WAITING, KEPT_RESULTS]
        await store.run(_SET_RESULT_ASIDE, keys, [position, stored, *game_ids])
        await write_archive(store, partial(result_rows.remove, position=position))
    return bool(entries)
