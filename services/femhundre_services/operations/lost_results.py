"""Finds ended games whose result is not in the log of results, as a failover can leave them."""

from contextlib import suppress

from redis.exceptions import ResponseError

from femhundre_log import LogError, fold
from femhundre_services.store.connection import Store
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import read_feed
from femhundre_services.store.keys import partition_key
from femhundre_services.store.results import ResultLog


async def games_with_lost_results(store: Store) -> list[str]:
    """Their ids, in the order in which they ended."""
    logs, results = GameLogs(store), ResultLog(store)
    ended_at: dict[str, int] = {}
    for partition in range(store.partitions):
        position = 0
        while page := (await read_feed(store, {partition: position}, 1000))[partition]:
            position, game_ids = page[-1][1], [game_id for game_id, _ in page]
            # A game keeps its deadline until its result is stored, so the deadlines are read first.
            dues = await store.call("ZMSCORE", partition_key(partition, "deadlines"), *game_ids)
            settled = [game_id for game_id, due in zip(game_ids, dues, strict=True) if due is None]
            for game_id in await results.lacking(settled):
                with suppress(LogError, ResponseError):  # the scoreboards' pass reports what is unreadable
                    if (game := fold(await logs.read(game_id))).state.ended:
                        ended_at[game_id] = game.time.ToMilliseconds()
    return sorted(ended_at, key=ended_at.__getitem__)
