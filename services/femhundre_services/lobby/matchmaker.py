"""Looks for tables for the waiting tickets whose streams this replica holds, and keeps their leases.

Every replica does so, and none leads: two that pick the same ticket meet in the compare-and-set.
"""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from time import time

from femhundre.v1.lobby_records_pb2 import TicketRecord
from femhundre_services.lobby.matcher import Window, best_plan
from femhundre_services.lobby.queue import Queue
from femhundre_services.runtime import metrics
from femhundre_services.runtime.settings import Settings

_RENEWAL_PAGE = 500
_RETRY_SECONDS = 0.25
# A newcomer finds the tables that it makes possible, so this matters only if its replica dies first.
LONGEST_REST = 10.0


@dataclass(eq=False, slots=True)
class Hold:
    """A stream's claim on a ticket."""

    ticket: TicketRecord
    queued: int = 1
    timer: asyncio.TimerHandle | None = None


class Matchmaker:
    def __init__(self, queue: Queue, settings: Settings) -> None:
        self.window = Window(settings.rating_window, settings.rating_window_growth)
        self._queue = queue
        self._renewal_seconds = min(settings.ticket_lease / 3, 1)
        self._holds: set[Hold] = set()
        self._due: OrderedDict[Hold, None] = OrderedDict()
        self._has_due = asyncio.Event()
        self.loops = (self._keep_searching, self._keep_renewing)

    def add(self, hold: Hold) -> None:
        if hold not in self._holds:
            self._holds.add(hold)
            self._make_due(hold)

    def remove(self, hold: Hold) -> None:
        self._holds.discard(hold)
        self._due.pop(hold, None)
        if hold.timer:
            hold.timer.cancel()

    def _make_due(self, hold: Hold) -> None:
        self._due[hold] = None
        self._has_due.set()

    async def _keep_searching(self) -> None:
        """One search at a time, so that a replica never competes with itself."""
        while True:
            while not self._due:
                self._has_due.clear()
                await self._has_due.wait()
            hold, _ = self._due.popitem(last=False)
            rest = _RETRY_SECONDS
            try:
                rest = await self.search(hold.ticket)
            finally:
                if hold.timer:
                    hold.timer.cancel()
                if hold in self._holds:
                    hold.timer = asyncio.get_running_loop().call_later(rest, self._make_due, hold)

    async def search(self, ticket: TicketRecord) -> float:
        """Seat the ticket if that is possible, and give the seconds until it is worth looking again."""
        seen = await self._queue.neighbourhood(ticket)
        rest = _RETRY_SECONDS if seen.has_lapsed else LONGEST_REST
        if any(ticket not in lane for lane in seen.lanes.values()):
            return rest
        now = time()
        plan = best_plan(ticket, seen.lanes, self.window, now)
        if plan is None:
            return rest
        if plan.at > now:
            return min(plan.at - now, rest)
        if not await self._queue.seat(plan, seen):
            return 0
        for seated in plan.tickets:
            metrics.QUEUE_WAIT.observe(max(now - seated.since, 0))
        return LONGEST_REST

    async def _keep_renewing(self) -> None:
        while True:
            holds = list(self._holds)
            pages = (holds[first : first + _RENEWAL_PAGE] for first in range(0, len(holds), _RENEWAL_PAGE))
            await asyncio.gather(asyncio.sleep(self._renewal_seconds), *map(self.renew, pages))

    async def renew(self, holds: list[Hold]) -> None:
        for hold, queued in zip(holds, await self._queue.renew([hold.ticket for hold in holds]), strict=True):
            hold.queued = max(queued, 1)
