"""The stored order of the public tables, which keeps real ones findable among many that nobody means to use.

A table's rank depends on its host's other tables. So a write only notes the host, and `refresh` ranks that
host's tables before the order is next read.
"""

from contextlib import suppress

from femhundre.v1.table_pb2 import Table
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.transaction import Transaction

RANKS = ONLY_TABLE, NEWEST_OF_SEVERAL, FULL_OR_DESERTED, HOSTS_OTHERS = "0123"
INDEX_KEY = "fh:{lobby}:tables:index"
_RANKING, _CHANGED, _DESERTED = (f"fh:{{lobby}}:tables:{name}" for name in ("ranking", "to-rank", "deserted"))
_RANK = Script(__package__, "rank")
_HOSTS_AT_ONCE = 50


class Ranking:
    """An entry is a table's rank, a dash, and its position."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def note_change(self, writing: Transaction, table: Table) -> None:
        writing.write("ZADD", _CHANGED, 0, table.host_player_id)

    def remove(self, writing: Transaction, table: Table, position: str) -> None:
        writing.write("ZREM", _RANKING, *(f"{rank}-{position}" for rank in RANKS))
        writing.write("SREM", _DESERTED, table.table_id)

    def mark(self, writing: Transaction, table: Table, *, deserted: bool) -> None:
        writing.write("SADD" if deserted else "SREM", _DESERTED, table.table_id)
        self.note_change(writing, table)

    async def revive(self, table: Table) -> None:
        """Somebody is at the table. If the mark cannot be removed now, their next call removes it."""
        with suppress(StoreUnavailable):
            if await self._store.call("SISMEMBER", _DESERTED, table.table_id):
                self.mark(writing := Transaction(self._store, _DESERTED), table, deserted=False)
                await writing.commit()

    async def refresh(self) -> None:
        keys, taken = [_CHANGED, _RANKING, _DESERTED, INDEX_KEY], _HOSTS_AT_ONCE
        while taken == _HOSTS_AT_ONCE and await self._store.call("EXISTS", _CHANGED):
            taken = await self._store.run(_RANK, keys, [_HOSTS_AT_ONCE], replicated=False)
            await give_way()

    async def keep_refreshing(self) -> None:
        """So that changes do not pile up where nobody lists the tables."""
        await sleep_to_tick(5)
        await self.refresh()

    async def after(self, entry: str, count: int) -> list[str]:
        with suppress(StoreUnavailable):  # A Redis that takes no writes still has the order as it was.
            await self.refresh()
        found = await self._store.call("ZRANGE", _RANKING, f"({entry}", "+", "BYLEX", "LIMIT", 0, count)
        return [each.decode() for each in found]
