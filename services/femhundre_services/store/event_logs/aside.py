"""Takes a damaged log out of use, and keeps its bytes in Redis. It is then not found."""

from collections.abc import Collection
from functools import partial

from femhundre_services.store.archive import event_log_rows as rows
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.event_logs.folded import Event, State
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.event_logs.moving import remove_from_archive
from femhundre_services.store.transaction import Transaction


async def take_out(logs: EventLogs[State, Event], log_id: str) -> None:
    """A repeat finishes an attempt that was cut short."""
    store, keys = logs.store, logs.keys
    from_redis, from_archive = keys.kept(log_id)
    index = [each.decode() for each in await store.call("ZRANGE", keys.index, 0, -1)]
    listed = [each for each in index if each.endswith(log_id)]
    read = partial(rows.as_stored, kind=logs.name, log_id=log_id)
    version, packed, groups = await store.archive.run(read) if await is_bound(store) else (0, b"", [])
    await store.call("HSETNX", keys.aside, log_id, " ".join(listed + groups))
    if version:
        await store.call("SET", from_archive, packed)
        await remove_from_archive(logs, log_id, version)
    writing = Transaction(store, from_redis)
    if await store.call("EXISTS", keys.log(log_id)):
        writing.write("RENAME", keys.log(log_id), from_redis)
    for entry in listed:
        writing.write("ZREM", keys.index, entry)
    for key in (keys.idle, keys.due):
        writing.write("ZREM", key, log_id)
    if version:  # A replica may have the archive's copy in its cache.
        writing.write("HINCRBY", keys.counters, "evictions", 1)
    writing.announce(keys.channel, log_id)
    await writing.commit()


async def drop_bytes(logs: EventLogs[State, Event], player_ids: Collection[str]) -> None:
    """Delete what is kept of those players' damaged logs, since no name can be taken out of them."""
    stored = await logs.store.call("HGETALL", logs.keys.aside)
    for log_id, groups in zip(stored[::2], stored[1::2], strict=True):
        if any(player_id.encode() in groups for player_id in player_ids):
            await logs.store.call("UNLINK", *logs.keys.kept(log_id.decode()))
            await logs.store.call("HDEL", logs.keys.aside, log_id)
