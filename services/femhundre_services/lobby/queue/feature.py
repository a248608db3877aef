"""The queue, which matches players by their ratings."""

from collections.abc import Iterable, Mapping

from femhundre.v1.lobby_records_pb2 import TicketRecord
from femhundre_log.files.erased import erase_occupant
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.calls import QueueCalls
from femhundre_services.lobby.queue.matchmaker import Matchmaker
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature


def _without_name(ticket: TicketRecord | None) -> TicketRecord | None:
    if ticket is not None:
        erase_occupant(ticket.player)
    return ticket_rules.cancel(ticket)


class Queue(Feature):
    service = "lobby"
    calls = (QueueCalls,)
    stores = (f"{Tickets.key}*",)
    backup = "A ticket lasts only while its player waits."
    personal = "Their ticket, with their name and rating, and digests of their latest requests."

    async def start(self) -> Iterable[Loop]:
        tickets = self.process.one(Tickets)
        return [*self.process.one(Matchmaker).loops, tickets.keep_expiring, tickets.receipts.keep_expiring]

    async def download(self, player_id: str) -> Mapping[str, object]:
        return {"ticket": await self.process.one(Tickets).get(player_id)}

    async def shut_out(self, player_id: str) -> None:
        await self.process.one(Tickets).change(player_id, ticket_rules.cancel)

    async def erase(self, erasing: Erasing) -> bool:
        tickets = self.process.one(Tickets)
        for player_id in erasing.player_ids:
            await tickets.receipts.forget(player_id)
        named = [
            each
            for each in await tickets.get_many(list(erasing.player_ids))
            if each and not each.player.erased
        ]
        for ticket in named:
            await tickets.change(ticket.player.player_id, _without_name)
        return bool(named)
