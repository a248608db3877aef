"""Migrates a store of format 1 or 2, which kept every result, and a mark for each archived game, in Redis.

Each step can be repeated, and deletes the old keys only when the new ones are whole.
"""

from functools import partial

from femhundre_services.store import clock
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import check_archive, write_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import LAST_MILESTONE, MILESTONES, partition_key
from femhundre_services.store.redis.nodes import keys_matching
from femhundre_services.store.shared.recording import record_results
from femhundre_services.store.shared.results import WAITING, ResultLog
from femhundre_services.store.transaction import SET_WHEN_FULL

_GAMES_WITH_RESULTS = "fh:{results}:games"
_INDEXES = [f"fh:{{results}}:{name}" for name in ("listing", "listing:checkpoint", "history", "archived")]
_AT_ONCE = 500


async def move_history_to_archive(store: Store) -> None:
    results = ResultLog(store)
    await check_archive(store)
    # These go first, since they make room in a full Redis. A review is made again when it is asked for.
    for key in (*_INDEXES, *await keys_matching(store, "fh:{p*}:reviews:*")):
        await store.call("UNLINK", key)
    await record_results(store)
    await results.log.move()
    for partition in range(store.partitions):
        await _forget_archived_games(store, partition)
    if waiting := await store.members(_GAMES_WITH_RESULTS):
        ended = {
            r.setup.game_id: r.end_time.seconds
            async for _, r in results.entries()
            if r and r.setup.game_id in waiting
        }
        for game_id in waiting:
            await store.call("ZADD", WAITING, min(ended.get(game_id, 0), clock.seconds()), game_id)
    await store.call("UNLINK", _GAMES_WITH_RESULTS)


async def _forget_archived_games(store: Store, partition: int) -> None:
    results = ResultLog(store)
    marks, milestones, counter = (
        partition_key(partition, n) for n in ("feed:archived", MILESTONES, LAST_MILESTONE)
    )
    top = await store.call("ZRANGE", milestones, -1, -1, "WITHSCORES")
    if top and int(top[1]) > int(await store.call("GET", counter) or 0):
        await store.run(SET_WHEN_FULL, [counter], [top[1]])
    while game_ids := [game_id.decode() for game_id in await store.call("HRANDFIELD", marks, _AT_ONCE)]:
        if unrated := await results.marked_in_redis(game_ids):
            await write_archive(store, partial(log_rows.put_logs, logs={}, unrated=unrated))
        await results.forget(game_ids)
        await store.call("SREM", _GAMES_WITH_RESULTS, *game_ids)
        await store.call("ZREM", milestones, *game_ids)
        await store.call("HDEL", marks, *game_ids)
