"""The audit log of what admins and operators have done. It also recognises a request that is sent again.

An act may change any partition, so it cannot be one step with its entry. The entry is therefore written
first, as unconfirmed: a crash can leave an entry with no act, but never an act with no entry.
"""

import copy
import hmac
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.store import clock
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

_SAVE = Script(__package__, "save_audit_entry")
_ENTRIES, _ORDER = "fh:{audit}:entries", "fh:{audit}:order"
POSITION = r"[0-9]{18}[0-9a-f]{32}"


class RequestIdReused(OperatorError):
    def __init__(self) -> None:
        super().__init__("That request_id was used for a different request")


@dataclass(frozen=True)
class Actor:
    """Who asks for one act. `Actor()` is an operator."""

    player_id: str = ""
    key: bytes = field(default_factory=secrets.token_bytes, repr=False)
    """A secret that is the same for a retry, and for no other request. It is never stored."""
    request: bytes = field(default=b"", repr=False)

    def derive(self, purpose: str) -> str:
        """32 hexadecimal digits that nobody else can guess, and that a retry gets again: an id or a code."""
        return hmac.digest(self.key, purpose.encode(), "sha256").hex()[:32]


def position_of(entry: AuditEntry) -> str:
    return f"{entry.time.ToMicroseconds():018d}{entry.entry_id}"


class AuditLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def record(self, actor: Actor, what: AuditEntry, act: Callable[[], Awaitable[bool]]) -> bool:
        """Do an act and enter it once, unless this request has done so already.

        `what` holds the kind of act and its ids. `act` must be safe to repeat, and says whether it changed
        anything. One that changes nothing or is refused leaves no entry, and the result is then not True.
        """
        entry = copy.copy(what)
        entry.entry_id, entry.actor_id, entry.unconfirmed = actor.derive("entry"), actor.player_id, True
        entry.request_digest = actor.derive(f"request {actor.request.hex()}")[:16]
        entry.time.FromDatetime(clock.moment())
        entry = await self._begin(entry)
        if not entry.unconfirmed:
            return True
        try:
            changed = await act()
        except (StoreUnavailable, TimeoutError):
            raise
        except Exception:
            await self._take_back(entry)
            raise
        if not changed and await self._take_back(entry):
            return False
        await self._confirm(entry)
        return True

    async def _begin(self, entry: AuditEntry) -> AuditEntry:
        """Store the entry, or mark the one from an earlier attempt as retried. Gives what is then stored."""
        while earlier := await self._swap(None, entry):
            if earlier.request_digest != entry.request_digest:
                raise RequestIdReused
            if not earlier.unconfirmed:
                return earlier
            retried = copy.copy(earlier)
            retried.retried = True
            if await self._swap(earlier, retried) == earlier:
                return retried
        return entry

    async def _take_back(self, entry: AuditEntry) -> bool:
        """An entry stays if its request had another attempt, since that one may have made the change."""
        return not entry.retried and await self._swap(entry, None) == entry

    async def restore(self, entry: AuditEntry) -> bool:
        """Load an entry from a backup, and say whether it was new."""
        stored = await self._swap(None, entry)
        if stored and not entry.unconfirmed:
            await self._confirm(stored)
        return stored is None

    async def page(self, count: int, before: str = "") -> list[AuditEntry]:
        """The newest entries before a position."""
        return (await self._page(count, before))[0]

    async def entries(self) -> AsyncIterator[AuditEntry]:
        """Every entry, newest first."""
        before = ""
        while True:
            entries, before = await self._page(500, before)
            for entry in entries:
                yield entry
            if not before:
                return

    async def _page(self, count: int, before: str) -> tuple[list[AuditEntry], str]:
        start = f"({before}" if before else "+"
        positions = await self._store.call("ZRANGE", _ORDER, start, "-", "BYLEX", "REV", "LIMIT", 0, count)
        if not positions:
            return [], ""
        stored = await self._store.call("HMGET", _ENTRIES, *(position[-32:] for position in positions))
        return [AuditEntry.FromString(entry) for entry in stored if entry], positions[-1].decode()

    async def _confirm(self, entry: AuditEntry) -> None:
        stored: AuditEntry | None = entry
        while stored is None or stored.unconfirmed:
            confirmed = copy.copy(stored or entry)
            confirmed.unconfirmed = False
            expected, stored = stored, await self._swap(stored, confirmed)
            if stored == expected:
                return

    async def _swap(self, before: AuditEntry | None, after: AuditEntry | None) -> AuditEntry | None:
        """Compare-and-set. Gives what was stored, which is `before` if it succeeded."""
        entry = after or before
        assert entry is not None
        values = [each.SerializeToString() if each else b"" for each in (before, after)]
        stored = await self._store.run(
            _SAVE, [_ENTRIES, _ORDER], [entry.entry_id, position_of(entry), *values]
        )
        return AuditEntry.FromString(stored) if stored else None
