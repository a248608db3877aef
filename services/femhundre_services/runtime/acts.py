"""The one way in which an admin or an operator acts: once for each request, and entered in the audit log.

An act may change any partition, so it cannot be one step with its entry. The entry is therefore written
first, as unconfirmed: a crash can leave an entry with no act, but never an act with no entry.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre_log import LogError
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipt, Receipts, check_same_request
from femhundre_services.store import clock
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.shared.audit_log import AuditLog


class NoChanges(Receipts):
    """Requests that changed nothing have no entry, and must still not act when they are sent again."""

    def __init__(self, process: Process) -> None:
        super().__init__(process.store, "fh:{audit}:receipts")


async def audited(
    process: Process, receipt: Receipt, entry: AuditEntry, act: Callable[[], Awaitable[bool]]
) -> bool:
    """Do an act, unless this request has done so already. `entry` holds the kind of act and its ids.

    `act` must be safe to repeat, may refuse only before it writes, and says whether it changed anything.
    One that changes nothing or is refused leaves no entry.
    """
    log, unchanged = AuditLog(process.store), process.one(NoChanges)
    entry.entry_id, entry.actor_id, entry.unconfirmed = receipt.secret("entry"), receipt.player_id, True
    entry.request_digest = receipt.secret(f"request {receipt.name.encode().hex()}20{receipt.fields}")[:16]
    entry.time.FromDatetime(clock.moment())
    # These digests are keyed, so that no name or reason can be guessed from the stored receipt.
    keyed = replace(receipt, request_id=entry.entry_id, fields=receipt.fields and entry.request_digest)
    if await unchanged.has(keyed) and not await log.get(entry.entry_id):
        return False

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
    except (ApiError, OperatorError, LogError):  # After any other failure, the act may have taken effect.
        await log.change(entry.entry_id, take_back)
        raise
    if not changed and not await log.change(entry.entry_id, take_back, unchanged.once(keyed)):
        return False
    await log.change(entry.entry_id, confirm)
    return True
