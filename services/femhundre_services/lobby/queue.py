"""The stored tickets: their lanes and leases, and the step that seats them."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from femhundre.v1.lobby_records_pb2 import (
    TICKET_STATE_READY,
    TICKET_STATE_SEATED,
    TICKET_STATE_WAITING,
    TicketRecord,
)
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_MATCH, GameSetup
from femhundre_engine import Rules
from femhundre_log.codec import encode_rules
from femhundre_services.lobby.matcher import Plan
from femhundre_services.lobby.occupants import bot
from femhundre_services.lobby.records import Filing, Records
from femhundre_services.lobby.tickets import lapse
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Argument, Store
from femhundre_services.store.script import Script

_NEIGHBOURS = Script(__package__, "neighbours")
_RENEW = Script(__package__, "renew")
# Long enough for a client to come back after a broken stream.
_SECONDS_KEPT_AFTERWARDS = 120
_RATING_OFFSET = 10_000


def _pool(ticket: TicketRecord) -> str:
    return f"pool:{ticket.pool}"


def _lane(ticket: TicketRecord, size: int) -> str:
    return f"lane:{ticket.pool}:{size}"


def _place(ticket: TicketRecord) -> str:
    """Text that sorts by rating, and then by arrival."""
    return f"{ticket.rating + _RATING_OFFSET:012.6f}:{ticket.since:017.6f}:{ticket.player.player_id}"


class Neighbourhood(NamedTuple):
    lanes: dict[int, list[TicketRecord]]
    stored: dict[str, bytes]
    """By player, for the compare-and-set that seats them."""
    has_lapsed: bool
    """Whether tickets with no lease were left out. They hide others until they are swept away."""


class Queue:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self.records = Records(store, "tickets", TicketRecord, self._filing)

    def _filing(self, ticket: TicketRecord) -> Filing:
        if ticket.state != TICKET_STATE_WAITING:
            return Filing({}, None if ticket.state == TICKET_STATE_SEATED else _SECONDS_KEPT_AFTERWARDS)
        entries = [f"{_lane(ticket, size)}:{_place(ticket)}" for size in ticket.sizes]
        entries.append(f"{_pool(ticket)}:{ticket.player.player_id}")
        return Filing(dict.fromkeys(entries), self._settings.ticket_lease)

    async def renew(self, tickets: Sequence[TicketRecord]) -> list[int]:
        """Extend the tickets' leases, and give the number waiting in the pool of each."""
        arguments: list[Argument] = [round(self._settings.ticket_lease * 1000)]
        for ticket in tickets:
            arguments += (ticket.player.player_id, _pool(ticket))
        keys = [self.records.index_key, self.records.due_key]
        return list(await self._store.run(_RENEW, keys, arguments, replicated=False))

    async def neighbourhood(self, ticket: TicketRecord) -> Neighbourhood:
        arguments: list[Argument] = []
        for size in ticket.sizes:
            arguments += (_lane(ticket, size), f"{_lane(ticket, size)}:{_place(ticket)}", size)
        keys = [self.records.key, self.records.index_key, self.records.due_key]
        replies = await self._store.run(_NEIGHBOURS, keys, arguments)
        parsed = {stored: TicketRecord.FromString(stored) for lane in replies for stored in lane if stored}
        lanes = [[parsed[stored] for stored in lane if stored] for lane in replies]
        return Neighbourhood(
            dict(zip(ticket.sizes, lanes, strict=True)),
            {other.player.player_id: stored for stored, other in parsed.items()},
            any(0 in lane for lane in replies),
        )

    async def seat(self, plan: Plan, seen: Neighbourhood) -> bool:
        """Take the tickets out of the queue and hand their game over, unless one has changed."""
        setup = self._setup_of(plan)
        changes = {}
        for seat, occupant in enumerate(setup.seats):
            if occupant.player_id:
                ticket = TicketRecord.FromString(seen.stored[occupant.player_id])
                ticket.state, ticket.game_id, ticket.seat = TICKET_STATE_SEATED, setup.game_id, seat
                changes[occupant.player_id] = (seen.stored[occupant.player_id], ticket)
        return await self.records.swap(changes, Match(setup=setup))

    def _setup_of(self, plan: Plan) -> GameSetup:
        oldest = min(plan.tickets, key=lambda ticket: ticket.since)
        seats = [ticket.player for ticket in plan.tickets]
        while len(seats) < plan.size:
            seats.append(bot(oldest.bot_level, seats))
        # Or the order of play would follow the ratings.
        secrets.SystemRandom().shuffle(seats)
        return GameSetup(
            game_id=secrets.token_hex(16),
            seats=seats,
            rules=encode_rules(Rules()),
            turn_seconds=self._settings.match_turn_seconds if len(plan.tickets) > 1 else 0,
            origin=ORIGIN_MATCH,
            rated=not oldest.pool and len(plan.tickets) == plan.size,
            host_seat=seats.index(oldest.player),
        )

    async def announce(self, setup: GameSetup) -> None:
        """Let the players' tickets show their game, which now exists."""
        player_ids = [occupant.player_id for occupant in setup.seats if occupant.player_id]
        while True:
            changes = {}
            for player_id, stored in zip(player_ids, await self.records.read(player_ids), strict=True):
                ticket = self.records.parse(stored)
                if ticket and ticket.state == TICKET_STATE_SEATED and ticket.game_id == setup.game_id:
                    ticket.state = TICKET_STATE_READY
                    changes[player_id] = (stored, ticket)
            if not changes or await self.records.swap(changes):
                return

    async def keep_expiring(self) -> None:
        await self.records.keep_sweeping(lapse)
