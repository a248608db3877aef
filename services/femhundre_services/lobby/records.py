"""Tables and tickets in Redis: records that change only by compare-and-set.

Each kind has three keys, however many records there are, so that a Cluster moves the slot in a moment.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.connection import Argument, Store
from femhundre_services.store.matches import MATCHES_KEY
from femhundre_services.store.script import Script

Record = TypeVar("Record", bound=Message)

_SWAP = Script(__package__, "swap")
_DUE = Script(__package__, "due")
_SWEEP_PAGE = 100
_SWEEP_SECONDS = 0.5


class Filing(NamedTuple):
    """How a record is found, and for how long it is left alone."""

    entries: Mapping[str, int | None]
    """Its index entries, `GROUP:...:ID`, each with the most entries that the part before the id may have."""
    seconds: float | None


class NoRoom(Exception):
    """An index entry's group is at its limit, so nothing was written."""

    def __init__(self, entry: str) -> None:
        super().__init__(entry)
        self.entry = entry


class Records(Generic[Record]):
    def __init__(
        self, store: Store, name: str, kind: type[Record], filing: Callable[[Record], Filing]
    ) -> None:
        self.store = store
        self.key, self.index_key, self.due_key = (
            f"fh:{{lobby}}:{name}{end}" for end in ("", ":index", ":due")
        )
        self.channel = f"fh:{name}"
        self._kind = kind
        self._filing = filing

    def parse(self, stored: bytes | None) -> Record | None:
        return self._kind.FromString(stored) if stored else None

    async def read(self, ids: Sequence[str]) -> list[bytes | None]:
        return await self.store.call("HMGET", self.key, *ids) if ids else []

    async def get(self, record_id: str) -> Record | None:
        return self.parse(*await self.read([record_id]))

    async def entries(self, group: str, count: int, after: str = "") -> list[str]:
        """What follows `GROUP:` in the group's first entries past `after`."""
        bounds = (f"({group}:{after}", f"({group};")
        found = await self.store.call("ZRANGE", self.index_key, *bounds, "BYLEX", "LIMIT", 0, count)
        return [entry.decode()[len(group) + 1 :] for entry in found]

    async def swap(
        self, changes: Mapping[str, tuple[bytes | None, Record | None]], match: Match | None = None
    ) -> bool:
        """Replace each id's stored bytes with a record, and hand over the match. False if any has changed."""
        keys = [self.key, self.index_key, self.due_key, *([MATCHES_KEY] if match else [])]
        arguments: list[Argument] = [self.channel, match.SerializeToString() if match else b""]
        for record_id, (stored, after) in changes.items():
            old, _ = self._filed(self.parse(stored))
            new, seconds = self._filed(after)
            edits = [f"-{entry}" for entry in old if entry not in new]
            edits += [f"{most or ''}+{entry}" for entry, most in new.items() if entry not in old]
            delay = "" if seconds is None else round(seconds * 1000)
            arguments += (record_id, stored or b"", after.SerializeToString() if after else b"")
            arguments += (delay, " ".join(edits))
        outcome = await self.store.run(_SWAP, keys, arguments)
        if outcome not in (b"SWAPPED", b"STALE"):
            raise NoRoom(outcome.decode())
        return bool(outcome == b"SWAPPED")

    def _filed(self, record: Record | None) -> Filing:
        return Filing({}, None) if record is None else self._filing(record)

    async def change(
        self,
        record_id: str,
        decide: Callable[[Record | None], Record | None],
        match_of: Callable[[Record | None, Record], Match | None] = lambda before, after: None,
    ) -> Record | None:
        """Store what `decide` makes of its own copy of the record, deciding again after each conflict."""
        while True:
            (stored,) = await self.read([record_id])
            before, after = self.parse(stored), decide(self.parse(stored))
            if after == before:
                if self.store.wait_replicas:
                    # This may be the retry of a write that has yet to reach the replicas.
                    await self.swap({})
                return after
            if await self.swap({record_id: (stored, after)}, match_of(before, after) if after else None):
                return after

    async def keep_sweeping(self, lapse: Callable[[Record], Record | None]) -> None:
        """Replace each record whose time has come with what `lapse` makes of it."""
        while True:
            due = await self.store.run(_DUE, [self.key, self.due_key], [_SWEEP_PAGE])
            changes = {}
            for record_id, stored in due:
                record = self.parse(stored)
                changes[record_id.decode()] = (stored, lapse(record) if record else None)
            if changes:
                await self.swap(changes)
            if len(due) < _SWEEP_PAGE:
                await asyncio.sleep(_SWEEP_SECONDS)
