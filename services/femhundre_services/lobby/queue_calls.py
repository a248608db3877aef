"""The calls about the queue."""

import asyncio
from contextlib import suppress
from functools import partial
from time import time

from femhundre.v1 import lobby_pb2 as pb
from femhundre.v1.lobby_records_pb2 import (
    TICKET_STATE_CANCELLED,
    TICKET_STATE_PARKED,
    TICKET_STATE_READY,
    TICKET_STATE_TOLD,
    TICKET_STATE_WAITING,
    TicketRecord,
)
from femhundre_services.lobby import tickets
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.lobby.matchmaker import Hold, Matchmaker
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.queue import Queue
from femhundre_services.lobby.watches import Watch, Watches
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.ratings import skills

_PROGRESS_SECONDS = 1.0
_PARKING_SECONDS = 1.0


class QueueCalls:
    def __init__(
        self, queue: Queue, matchmaker: Matchmaker, watches: Watches[TicketRecord], new_games: HourlyLimit
    ) -> None:
        self._new_games = new_games
        self._records = queue.records
        self._matchmaker = matchmaker
        self._watches = watches

    async def find_match(self, request: pb.FindMatchRequest, call: Call) -> None:
        player = person(call.player)
        (rating,) = await skills(self._records.store, [player.player_id])
        hold = Hold(tickets.new_ticket(player, request, rating, time()))
        await self._count(hold.ticket)
        # A write that is cancelled usually still commits, so let it finish before parking the ticket.
        entering = asyncio.create_task(self._enter(hold))
        try:
            await asyncio.shield(entering)
            with self._watches.watch(player.player_id) as watch:
                await self._follow(hold, watch, call)
        except BaseException:
            self._matchmaker.remove(hold)
            await self._park(hold, entering)
            raise

    async def cancel_ticket(self, request: pb.CancelTicketRequest, call: Call) -> pb.CancelTicketResponse:
        was_waiting = False

        def cancel(stored: TicketRecord | None) -> TicketRecord | None:
            nonlocal was_waiting
            was_waiting = stored is not None and stored.state == TICKET_STATE_WAITING
            return tickets.cancel(stored)

        await self._records.change(call.player.player_id, cancel)
        return pb.CancelTicketResponse(cancelled=was_waiting)

    async def _count(self, ticket: TicketRecord) -> None:
        """Past the limit, a player may still come back for the ticket that they have."""
        try:
            await self._new_games.spend(ticket.player.player_id)
        except ApiError:
            stored = await self._records.get(ticket.player.player_id)
            if stored is None or stored.request != ticket.request:
                raise

    async def _enter(self, hold: Hold) -> None:
        await self._advance(hold, tickets.enter)
        await self._matchmaker.renew([hold])

    async def _advance(self, hold: Hold, step: tickets.Step) -> None:
        stored = await self._records.change(hold.ticket.player.player_id, lambda old: step(old, hold.ticket))
        hold.ticket = tickets.own(stored, hold.ticket)

    async def _follow(self, hold: Hold, watch: Watch, call: Call) -> None:
        is_time_to_report = True
        while True:
            if hold.ticket.state == TICKET_STATE_PARKED:
                # Its lease ran out in an outage, or an earlier stream for it has only now ended.
                self._matchmaker.remove(hold)
                await self._advance(hold, tickets.resume)
            if hold.ticket.state == TICKET_STATE_WAITING:
                self._matchmaker.add(hold)
            else:
                self._matchmaker.remove(hold)
            if hold.ticket.state in (TICKET_STATE_READY, TICKET_STATE_TOLD):
                await self._advance(hold, tickets.tell)
            if hold.ticket.state == TICKET_STATE_TOLD:
                matched = pb.Matched(game_id=hold.ticket.game_id, seat=hold.ticket.seat)
                return await call.send(pb.FindMatchResponse(matched=matched))
            if hold.ticket.state == TICKET_STATE_CANCELLED:
                return await call.send(pb.FindMatchResponse(cancelled=pb.Cancelled()))
            if is_time_to_report:
                await call.send(pb.FindMatchResponse(waiting=self._progress(hold)))
            is_time_to_report = not await watch.changed(_PROGRESS_SECONDS)
            # Even with no news: a ticket that was resumed and parked again looks unchanged.
            if watch.has_read:
                hold.ticket = tickets.own(self._records.parse(watch.stored), hold.ticket)

    def _progress(self, hold: Hold) -> pb.Waiting:
        waited = max(time() - hold.ticket.since, 0)
        progress = pb.Waiting(queued=hold.queued, rating_window=self._matchmaker.window.after(waited))
        progress.waited.FromMilliseconds(round(waited * 1000))
        return progress

    async def _park(self, hold: Hold, entering: "asyncio.Task[None]") -> None:
        """If this fails, the lease runs out instead."""
        with suppress(StoreUnavailable, TimeoutError):
            async with asyncio.timeout(_PARKING_SECONDS):
                await entering
                await self._records.change(
                    hold.ticket.player.player_id, partial(tickets.park, ticket=hold.ticket)
                )
