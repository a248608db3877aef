"""Looks for tables for the waiting tickets whose streams are on this replica, and keeps their leases.

Every replica does so, and none leads: two that pick the same ticket meet in the compare-and-set.
"""

import asyncio
import secrets
from dataclasses import dataclass

from femhundre.v1.lobby_records_pb2 import TICKET_STATE_SEATED, TicketRecord
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_MATCH, GameSetup
from femhundre_engine import Rules
from femhundre_log.wire.codec import encode_rules
from femhundre_services.lobby.occupants import bot
from femhundre_services.lobby.queue.matcher import Plan, Window, best_plan
from femhundre_services.lobby.queue.tickets import NearbyTickets, Tickets
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store import clock
from femhundre_services.store.shared.matches import add_match

_RENEWAL_PAGE = 500
_RETRY_SECONDS = 0.25
# A newcomer finds the tables that it makes possible, so this matters only if its replica dies first.
LONGEST_DELAY = 10.0


@dataclass(eq=False, slots=True)
class LocalTicket:
    """A ticket whose FindMatch stream is open on this replica."""

    ticket: TicketRecord
    queued: int = 1
    timer: asyncio.TimerHandle | None = None


class Matchmaker:
    def __init__(self, process: Process) -> None:
        settings = process.settings
        self.window = Window(settings.rating_window, settings.rating_window_growth)
        self._tickets = process.one(Tickets)
        self._turn_seconds = settings.match_turn_seconds
        self._renewal_seconds = min(settings.ticket_lease / 3, 1)
        self._local: set[LocalTicket] = set()
        self._due: asyncio.Queue[LocalTicket] = asyncio.Queue()
        self.loops = (self._keep_searching, self._keep_renewing)

    def add(self, local: LocalTicket) -> None:
        if local not in self._local:
            self._local.add(local)
            self._due.put_nowait(local)

    def remove(self, local: LocalTicket) -> None:
        self._local.discard(local)

    async def _keep_searching(self) -> None:
        """One search at a time, so that a replica never competes with itself."""
        while True:
            if (local := await self._due.get()) not in self._local:
                continue
            delay = _RETRY_SECONDS
            try:
                delay = await self.search(local.ticket)
            finally:
                # A ticket that was removed and added again may still have its earlier timer.
                if local.timer:
                    local.timer.cancel()
                local.timer = asyncio.get_running_loop().call_later(delay, self._due.put_nowait, local)

    async def search(self, ticket: TicketRecord) -> float:
        """Seat the ticket if that is possible, and give the seconds until it is worth looking again."""
        nearby = await self._tickets.nearby(ticket)
        delay = _RETRY_SECONDS if nearby.has_expired else LONGEST_DELAY
        if any(ticket not in lane for lane in nearby.lanes.values()):
            return delay
        now = clock.seconds()
        plan = best_plan(ticket, nearby.lanes, self.window, now)
        if plan is None or plan.at > now:
            return min(plan.at - now, delay) if plan else delay
        if not await self._seat(plan, nearby):
            return 0
        for seated in plan.tickets:
            metrics.QUEUE_WAIT.observe(max(now - seated.since, 0))
        return LONGEST_DELAY

    async def _seat(self, plan: Plan, nearby: NearbyTickets) -> bool:
        """Take the tickets out of the queue and ask for their game, unless one has changed."""
        oldest = min(plan.tickets, key=lambda ticket: ticket.since)
        seats = [ticket.player for ticket in plan.tickets]
        while len(seats) < plan.size:
            seats.append(bot(oldest.bot_level, seats))
        # Shuffle, so that the order of play does not follow the ratings.
        secrets.SystemRandom().shuffle(seats)
        setup = GameSetup(
            game_id=secrets.token_hex(16),
            seats=seats,
            rules=encode_rules(Rules()),
            turn_seconds=self._turn_seconds if len(plan.tickets) > 1 else 0,
            origin=ORIGIN_MATCH,
            rated=not oldest.pool and len(plan.tickets) == plan.size,
            host_seat=seats.index(oldest.player),
        )
        writing = self._tickets.transaction()
        for ticket in plan.tickets:
            ticket.state, ticket.game_id = TICKET_STATE_SEATED, setup.game_id
            ticket.seat = seats.index(ticket.player)
            self._tickets.put(
                writing, ticket.player.player_id, nearby.stored[ticket.player.player_id], ticket
            )
        add_match(writing, Match(setup=setup), self._tickets.store.partitions)
        return await writing.commit()

    async def _keep_renewing(self) -> None:
        while True:
            local = list(self._local)
            pages = (local[first : first + _RENEWAL_PAGE] for first in range(0, len(local), _RENEWAL_PAGE))
            await asyncio.gather(asyncio.sleep(self._renewal_seconds), *map(self.renew, pages))

    async def renew(self, page: list[LocalTicket]) -> None:
        pool_sizes = await self._tickets.renew_leases([local.ticket for local in page])
        for local, queued in zip(page, pool_sizes, strict=True):
            local.queued = max(queued, 1)
