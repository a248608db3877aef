"""The stored tickets, one a player. Waiting ones have a lease, and lie by rating in a lane for each size."""

from collections.abc import Sequence
from typing import NamedTuple

from femhundre.v1.lobby_records_pb2 import TICKET_STATE_SEATED, TICKET_STATE_WAITING, TicketRecord
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipts
from femhundre_services.store.expiring import ExpiringRecords
from femhundre_services.store.redis.connection import Argument
from femhundre_services.store.redis.script import Script

_NEIGHBOURS = Script(__package__, "neighbours")
_RENEW = Script(__package__, "renew")
# Long enough for a client to come back after a broken stream.
_SECONDS_KEPT_AFTERWARDS = 120
_RATING_OFFSET = 10_000


def _lane_entry(ticket: TicketRecord, size: int) -> str:
    """Text that sorts by lane, then by rating, and then by arrival."""
    place = f"{ticket.rating + _RATING_OFFSET:012.6f}:{ticket.since:017.6f}:{ticket.player.player_id}"
    return f"lane:{ticket.pool}:{size}:{place}"


class NearbyTickets(NamedTuple):
    lanes: dict[int, list[TicketRecord]]
    stored: dict[str, bytes]
    """By player, for the compare-and-set that seats them."""
    has_expired: bool
    """Whether tickets with no lease were left out. They hide others until they are suspended."""


class Tickets(ExpiringRecords[TicketRecord]):
    kind, key, index_key, channel = (
        TicketRecord,
        "fh:{lobby}:tickets",
        "fh:{lobby}:tickets:index",
        "fh:tickets",
    )

    def __init__(self, process: Process) -> None:
        super().__init__(process.store)
        self._lease_seconds = process.settings.ticket_lease
        self.receipts = Receipts(process.store, f"{self.key}:receipts")

    async def expired(self, record: TicketRecord) -> TicketRecord | None:
        """A waiting ticket's time runs out only if no replica renews its lease."""
        return ticket_rules.suspend(record, record) if self.is_leased(record) else None

    def lifetime(self, record: TicketRecord) -> float | None:
        lifetimes = {TICKET_STATE_WAITING: self._lease_seconds, TICKET_STATE_SEATED: None}
        return lifetimes.get(record.state, _SECONDS_KEPT_AFTERWARDS)

    def is_leased(self, record: TicketRecord) -> bool:
        return record.state == TICKET_STATE_WAITING

    def index_entries(self, record: TicketRecord) -> dict[str, None]:
        if record.state != TICKET_STATE_WAITING:
            return {}
        lanes = (_lane_entry(record, size) for size in record.sizes if not record.held_until)
        return dict.fromkeys([*lanes, f"pool:{record.pool}:{record.player.player_id}"])

    async def renew_leases(self, tickets: Sequence[TicketRecord]) -> list[int]:
        """Also gives the number waiting in each ticket's pool."""
        arguments: list[Argument] = [round(self._lease_seconds * 1000)]
        for ticket in tickets:
            arguments += (ticket.player.player_id, f"pool:{ticket.pool}")
        return list(await self.store.run(_RENEW, [self.index_key, self.due_key], arguments, replicated=False))

    async def nearby(self, ticket: TicketRecord) -> NearbyTickets:
        """The ticket and those within a table's width of it, in each of its lanes."""
        arguments: list[Argument] = []
        for size in ticket.sizes:
            arguments += (f"lane:{ticket.pool}:{size}", _lane_entry(ticket, size), size)
        replies = await self.store.run(_NEIGHBOURS, [self.key, self.index_key, self.due_key], arguments)
        parsed = {stored: TicketRecord.FromString(stored) for lane in replies for stored in lane if stored}
        lanes = [[parsed[stored] for stored in lane if stored] for lane in replies]
        return NearbyTickets(
            dict(zip(ticket.sizes, lanes, strict=True)),
            {other.player.player_id: stored for stored, other in parsed.items()},
            any(0 in lane for lane in replies),
        )
