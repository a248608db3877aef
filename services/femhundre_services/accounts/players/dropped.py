"""The access of players whom a restore has dropped, because they signed up after its backup.

A later backup may bring them back as they were before a ban, a lost role or a sign-out. So their last
records are kept, with no names, since no erasure can reach a player who is not in the store.
"""

import copy
from collections.abc import Iterable

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import PlayerLog, Saved

DROPPED_KEY = "fh:{players}:dropped"


async def remember(store: Store, records: Iterable[PlayerRecord]) -> None:
    for record in map(copy.deepcopy, records):
        record.name = record.account.user_name = ""
        if record.account.HasField("ban"):
            record.account.ban.reason = ""
        for device in record.account.devices:
            device.name = ""
        await store.call("HSET", DROPPED_KEY, record.player_id, record.SerializeToString())


async def catch_up(store: Store) -> None:
    """Give those who are back the access that they had last."""
    players = PlayerLog(store)
    for known in map(PlayerRecord.FromString, await store.call("HVALS", DROPPED_KEY)):
        while stored := (await players.by_ids([known.player_id]))[0]:
            known.name, known.account.user_name = stored.name, stored.account.user_name
            known.revision = stored.revision + 1
            is_later = known.time.ToNanoseconds() > stored.time.ToNanoseconds() and not stored.account.erased
            if not is_later or await players.save(known, stored) is not Saved.STALE:
                await store.call("HDEL", DROPPED_KEY, known.player_id)
                break
