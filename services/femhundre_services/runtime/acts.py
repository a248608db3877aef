"""The one way in which an admin or an operator acts: once for each request, and entered in the audit log.

An act may change any partition, so it cannot be one step with its entry. The entry is therefore written
first, as unconfirmed: a crash can leave an entry with no act, but never an act with no entry.
"""

from collections.abc import Awaitable, Callable

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipt, check_same_request
from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.shared.audit_log import AuditLog


async def audited(
    process: Process, receipt: Receipt, entry: AuditEntry, act: Callable[[], Awaitable[bool]]
) -> bool:
    """Do an act, unless this request has done so already. `entry` holds the kind of act and its ids.

    `act` must be safe to repeat, and says whether it changed anything. One that changes nothing or is refused
    leaves no entry, and the result is then not True.
    """
    if not process.services:  # An operator may work on a store that no replica has yet opened.
        await process.upgrade_store()
    log = AuditLog(process.store)
    entry.entry_id, entry.actor_id, entry.unconfirmed = receipt.secret("entry"), receipt.player_id, True
    entry.request_digest = receipt.secret(f"request {receipt.name.encode().hex()}20{receipt.fields}")[:16]
    entry.time.FromDatetime(clock.moment())

    def begin(earlier: AuditEntry | None) -> AuditEntry:
        if earlier is not None:
            check_same_request(earlier.request_digest, entry.request_digest)
            earlier.retried |= earlier.unconfirmed
        return earlier or entry

    def take_back(stored: AuditEntry | None) -> AuditEntry | None:
        """An entry stays if its request had another attempt, since that one may have made the change."""
        return stored if stored and stored.retried else None

    def confirm(stored: AuditEntry | None) -> AuditEntry:
        (confirmed := stored or entry).unconfirmed = False
        return confirmed

    if (begun := await log.change(entry.entry_id, begin)) and not begun.unconfirmed:
        return True
    try:
        changed = await act()
    except (StoreUnavailable, TimeoutError):
        raise
    except Exception:
        await log.change(entry.entry_id, take_back)
        raise
    if not changed and not await log.change(entry.entry_id, take_back):
        return False
    await log.change(entry.entry_id, confirm)
    return True
