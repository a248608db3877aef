"""The calls about the queue."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import ceil

from femhundre.v1 import lobby_pb2 as pb
from femhundre.v1.lobby_records_pb2 import TicketRecord, TicketState
from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.lobby.limits import count_new_game, too_many_games
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.holding import hold_for_leaving, release
from femhundre_services.lobby.queue.matchmaker import LocalTicket, Matchmaker
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.scoring.ratings.counting import recent_walkouts, skill_of
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.expiring import NextChange

_Step = Callable[[TicketRecord | None, TicketRecord], TicketRecord]
_PROGRESS_SECONDS = 1.0
_SUSPEND_SECONDS = 1.0


class QueueCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._tickets, self._matchmaker = process.one(Tickets), process.one(Matchmaker)

    @rpc(Access.PLAYER)
    async def find_match(self, request: pb.FindMatchRequest, call: Call[pb.FindMatchResponse]) -> None:
        player = person(call.player)
        (tally,) = await Tallies(self.store).read([player.player_id])
        receipt = Receipt.of(call, request).stored
        local = LocalTicket(
            ticket_rules.new_ticket(player, request, receipt, skill_of(tally), clock.seconds())
        )
        hold_for_leaving(local.ticket, recent_walkouts(tally, clock.seconds()))
        await self._count(local.ticket)
        # A write that is cancelled usually still commits, so let it finish before suspending the ticket.
        entering = asyncio.create_task(self._enter(local))
        try:
            await asyncio.shield(entering)
            with self._tickets.watch(player.player_id) as next_change:
                await self._follow(local, next_change, call)
        except BaseException:
            self._matchmaker.remove(local)
            await self._suspend(local, entering)
            raise

    @rpc(Access.PLAYER)
    async def cancel_ticket(self, request: pb.CancelTicketRequest, call: Call) -> pb.CancelTicketResponse:
        was_waiting = None

        def cancel(stored: TicketRecord | None) -> TicketRecord | None:
            nonlocal was_waiting
            was_waiting = stored is not None and stored.state == TicketState.TICKET_STATE_WAITING
            return ticket_rules.cancel(stored)

        once = self._tickets.receipts.once(Receipt.of(call, request))
        ticket = await self._tickets.change(call.player_id, cancel, once)
        is_cancelled = ticket is not None and ticket.state == TicketState.TICKET_STATE_CANCELLED
        return pb.CancelTicketResponse(cancelled=is_cancelled if was_waiting is None else was_waiting)

    async def _count(self, ticket: TicketRecord) -> None:
        """Past a limit, a player may still come back for the ticket that they have."""
        try:
            if refusal := await too_many_games(self.process, ticket.player.player_id):
                raise refusal
            await count_new_game(self.process, ticket.player.player_id)
        except ApiError:
            stored = await self._tickets.get(ticket.player.player_id)
            if stored is None or stored.request != ticket.request:
                raise

    async def _enter(self, local: LocalTicket) -> None:
        past_game_id = await self._missed_game(local.ticket.player.player_id)
        await self._advance(local, partial(ticket_rules.enter, past_game_id=past_game_id))
        await self._matchmaker.renew([local])

    async def _missed_game(self, player_id: str) -> str:
        """The id of a match that the player was never told of, if it has ended or they have resigned it."""
        stored = await self._tickets.get(player_id)
        if stored is None or not ticket_rules.is_untold(stored):
            return ""
        with suppress(LogError):  # A damaged game counts as ended.
            commits = []
            with suppress(ArchiveUnavailable):  # A game that is not in Redis most likely has yet to be made.
                commits = await self.process.logs.read(stored.game_id)
            if not commits:
                return ""
            if not (state := fold(commits).state).ended and stored.seat not in state.resigned:
                return ""
        return stored.game_id

    async def _advance(self, local: LocalTicket, step: _Step) -> None:
        ticket = local.ticket
        stored = await self._tickets.change(ticket.player.player_id, lambda old: step(old, ticket))
        local.ticket = ticket_rules.check_current(stored, ticket)

    async def _follow(self, local: LocalTicket, next_change: NextChange[TicketRecord], call: Call) -> None:
        is_time_to_report = True
        while True:
            if local.ticket.since > clock.seconds() + clock.STEP / 1000:
                self._matchmaker.remove(local)
                await self._advance(local, partial(ticket_rules.set_back, now=clock.seconds()))
            if 0 < local.ticket.held_until <= clock.seconds():
                self._matchmaker.remove(local)
                await self._advance(local, release)
            if local.ticket.state == TicketState.TICKET_STATE_PARKED:
                # Its lease ran out in an outage, or an earlier stream for it has only now ended.
                self._matchmaker.remove(local)
                await self._advance(local, ticket_rules.resume)
            if local.ticket.state == TicketState.TICKET_STATE_WAITING:
                self._matchmaker.add(local)
            else:
                self._matchmaker.remove(local)
            if local.ticket.state in (TicketState.TICKET_STATE_READY, TicketState.TICKET_STATE_TOLD):
                await self._advance(local, ticket_rules.mark_delivered)
            if local.ticket.state == TicketState.TICKET_STATE_TOLD:
                matched = pb.Matched(game_id=local.ticket.game_id, seat=local.ticket.seat)
                return await call.send(pb.FindMatchResponse(matched=matched))
            if local.ticket.state == TicketState.TICKET_STATE_CANCELLED:
                return await call.send(pb.FindMatchResponse(cancelled=pb.Cancelled()))
            if is_time_to_report:
                await call.send(pb.FindMatchResponse(waiting=self._progress(local)))
            latest = await next_change(local.ticket, _PROGRESS_SECONDS)
            is_time_to_report = latest is local.ticket
            local.ticket = ticket_rules.check_current(latest, local.ticket)

    def _progress(self, local: LocalTicket) -> pb.Waiting:
        waited = max(clock.seconds() - local.ticket.since, 0)
        progress = pb.Waiting(queued=local.queued, rating_window=self._matchmaker.window.after(waited))
        progress.waited.FromMilliseconds(round(waited * 1000))
        if local.ticket.held_until:
            progress.held_for.FromSeconds(max(ceil(local.ticket.held_until - clock.seconds()), 1))
            progress.games_left = local.ticket.games_left
        return progress

    async def _suspend(self, local: LocalTicket, entering: "asyncio.Task[None]") -> None:
        """If this fails, the lease runs out instead."""
        with suppress(StoreUnavailable, TimeoutError):
            async with asyncio.timeout(_SUSPEND_SECONDS):
                await entering
                suspend = partial(ticket_rules.suspend, ticket=local.ticket)
                await self._tickets.change(local.ticket.player.player_id, suspend)
