"""The life of a ticket. Each step takes the player's stored ticket, if any, and gives the next. No I/O."""

from collections.abc import Callable

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_pb2 import FindMatchRequest
from femhundre.v1.lobby_records_pb2 import (
    TICKET_STATE_CANCELLED,
    TICKET_STATE_PARKED,
    TICKET_STATE_READY,
    TICKET_STATE_SEATED,
    TICKET_STATE_TOLD,
    TICKET_STATE_WAITING,
    TicketRecord,
    TicketState,
)
from femhundre.v1.setup_pb2 import Occupant
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_services.lobby.digests import digest, repeats, request_digest
from femhundre_services.lobby.occupants import checked_level
from femhundre_services.runtime.errors import ApiError, invalid, store_unavailable

Step = Callable[[TicketRecord | None, TicketRecord], TicketRecord]

_DEFAULT_SIZES = (2, 3, 4)
_LONGEST_POOL = 64


def new_ticket(player: Occupant, request: FindMatchRequest, rating: float, now: float) -> TicketRecord:
    if not all(MIN_SEATS <= size <= MAX_SEATS for size in request.sizes):
        raise invalid(f"sizes must each be from {MIN_SEATS} to {MAX_SEATS}")
    if len(request.pool) > _LONGEST_POOL:
        raise invalid(f"pool may have at most {_LONGEST_POOL} characters")
    ticket = TicketRecord(
        player=player,
        request=request_digest(player.player_id, request),
        state=TICKET_STATE_WAITING,
        pool=request.pool and digest(request.pool),
        sizes=sorted(set(request.sizes or _DEFAULT_SIZES)),
        rating=rating,
        since=now,
        bot_level=checked_level(request.bot_level, "bot_level"),
    )
    if request.HasField("bots_after"):
        if request.bots_after.seconds < 0 or request.bots_after.nanos < 0:
            raise invalid("bots_after may not be negative")
        ticket.bots_from = now + request.bots_after.seconds + request.bots_after.nanos / 1e9
    return ticket


def enter(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    if stored is not None and repeats(ticket.request, stored.request):
        return resume(stored, ticket)
    if stored is not None and stored.state in (TICKET_STATE_SEATED, TICKET_STATE_READY):
        # The player has a seat and has yet to hear of it: a new ticket would seat them twice.
        stored.request.CopyFrom(ticket.request)
        return stored
    return ticket


def own(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    """The stored ticket, provided that it is still this stream's."""
    if stored is None:
        raise store_unavailable()
    if stored.request.id != ticket.request.id:
        raise ApiError(ErrorReason.TICKET_REPLACED, "You have queued again, and the newer ticket holds")
    return stored


def _moved(ticket: TicketRecord, before: TicketState.ValueType, after: TicketState.ValueType) -> TicketRecord:
    if ticket.state == before:
        ticket.state = after
    return ticket


def resume(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    return _moved(own(stored, ticket), TICKET_STATE_PARKED, TICKET_STATE_WAITING)


def tell(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    return _moved(own(stored, ticket), TICKET_STATE_READY, TICKET_STATE_TOLD)


def park(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord | None:
    if stored is None or stored.request.id != ticket.request.id:
        return stored
    return _moved(stored, TICKET_STATE_WAITING, TICKET_STATE_PARKED)


def cancel(stored: TicketRecord | None) -> TicketRecord | None:
    if stored is not None and stored.state in (TICKET_STATE_WAITING, TICKET_STATE_PARKED):
        stored.state = TICKET_STATE_CANCELLED
    return stored


def lapse(stored: TicketRecord) -> TicketRecord | None:
    """A waiting ticket's time runs out only if no replica renews its lease."""
    return park(stored, stored) if stored.state == TICKET_STATE_WAITING else None
