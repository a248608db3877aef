"""The life of a ticket. Each step takes the player's stored ticket, if any, and gives the next. No I/O."""

from femhundre.v1 import lobby_records_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_pb2 import FindMatchRequest
from femhundre.v1.lobby_records_pb2 import RequestDigest, TicketRecord, TicketState
from femhundre.v1.setup_pb2 import Occupant
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_services.lobby.occupants import checked_level
from femhundre_services.runtime.errors import (
    ApiError,
    game_not_created,
    out_of_range,
    store_unavailable,
    too_long,
)
from femhundre_services.runtime.serving.receipts import digest, repeats

_DEFAULT_SIZES = (2, 3, 4)
_LONGEST_POOL = 64


def _pool(player: Occupant, request: FindMatchRequest) -> str:
    """Each pool has a twin for the players who are marked as bots, and those who ask to meet them."""
    pool = request.pool and digest(request.pool)
    return f"{pool}bots" if player.bot_player or request.with_bot_players else pool


def new_ticket(
    player: Occupant, request: FindMatchRequest, receipt: RequestDigest, rating: float, now: float
) -> TicketRecord:
    if not all(MIN_SEATS <= size <= MAX_SEATS for size in request.sizes):
        raise out_of_range("sizes", MIN_SEATS, MAX_SEATS)
    if len(request.pool) > _LONGEST_POOL:
        raise too_long("pool", _LONGEST_POOL)
    ticket = TicketRecord(
        player=player,
        request=receipt,
        state=pb.TICKET_STATE_WAITING,
        pool=_pool(player, request),
        sizes=sorted(set(request.sizes or _DEFAULT_SIZES)),
        rating=rating,
        since=now,
        bot_level=checked_level(request.bot_level, "bot_level"),
    )
    if request.HasField("bots_after"):
        if request.bots_after.seconds < 0 or request.bots_after.nanos < 0:
            raise out_of_range("bots_after", 0, None)
        ticket.bots_from = now + request.bots_after.seconds + request.bots_after.nanos / 1e9
    return ticket


def is_untold(ticket: TicketRecord) -> bool:
    """Whether its player has a seat, and has yet to hear of it."""
    return ticket.state in (pb.TICKET_STATE_SEATED, pb.TICKET_STATE_READY)


def enter(stored: TicketRecord | None, ticket: TicketRecord, past_game_id: str = "") -> TicketRecord:
    """`past_game_id` is a game that the player can no longer play in."""
    if stored is not None and is_untold(stored) and stored.game_id == past_game_id:
        return ticket
    if stored is not None and repeats(ticket.request, stored.request):
        return resume(stored, ticket)
    if stored is not None and is_untold(stored):
        # A new ticket would seat the player twice.
        stored.request.CopyFrom(ticket.request)
        return stored
    return ticket


def check_current(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    """Give the stored ticket, provided that it is still this stream's and its match has not failed."""
    if stored is None:
        raise store_unavailable()
    if stored.request.id != ticket.request.id:
        raise ApiError(ErrorReason.TICKET_REPLACED, "You have queued again, and the newer ticket holds")
    if stored.game_not_created:
        raise game_not_created()
    return stored


def _moved(ticket: TicketRecord, before: TicketState.ValueType, after: TicketState.ValueType) -> TicketRecord:
    if ticket.state == before:
        ticket.state = after
    return ticket


def resume(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    return _moved(check_current(stored, ticket), pb.TICKET_STATE_PARKED, pb.TICKET_STATE_WAITING)


def set_back(stored: TicketRecord | None, ticket: TicketRecord, now: float) -> TicketRecord:
    """The clock has been set back to before the ticket was made, so its wait starts afresh."""
    current = check_current(stored, ticket)
    step = max(current.since - now, 0)
    current.since -= step
    if current.HasField("bots_from"):
        current.bots_from -= step
    if current.held_until:
        current.held_until -= step
    return current


def mark_delivered(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord:
    return _moved(check_current(stored, ticket), pb.TICKET_STATE_READY, pb.TICKET_STATE_TOLD)


def suspend(stored: TicketRecord | None, ticket: TicketRecord) -> TicketRecord | None:
    """A ticket whose stream has gone cannot be matched, but keeps its place for a while."""
    if stored is None or stored.request.id != ticket.request.id:
        return stored
    return _moved(stored, pb.TICKET_STATE_WAITING, pb.TICKET_STATE_PARKED)


def cancel(stored: TicketRecord | None) -> TicketRecord | None:
    if stored is not None and stored.state in (pb.TICKET_STATE_WAITING, pb.TICKET_STATE_PARKED):
        stored.state = pb.TICKET_STATE_CANCELLED
    return stored


def finish_match(stored: TicketRecord | None, game_id: str, *, created: bool) -> TicketRecord | None:
    if stored is not None and stored.state == pb.TICKET_STATE_SEATED and stored.game_id == game_id:
        stored.state = pb.TICKET_STATE_READY if created else pb.TICKET_STATE_CANCELLED
        stored.game_not_created = not created
    return stored
