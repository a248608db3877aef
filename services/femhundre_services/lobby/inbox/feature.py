"""The inbox: one stream that tells a player of whatever concerns them. It stores nothing."""

import asyncio
from collections.abc import Iterable

from femhundre.v1.inbox_pb2 import WatchInboxRequest, WatchInboxResponse
from femhundre_services.lobby.inbox.delivery import Delivery
from femhundre_services.lobby.inbox.reading import InboxReader
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.store.wakeups import News


class Inboxes(Feature):
    service = "lobby"

    async def start(self) -> Iterable[Loop]:
        return [self.process.one(Delivery).keep_delivering]

    @rpc(Access.OWN_DATA)
    async def watch_inbox(self, request: WatchInboxRequest, call: Call[WatchInboxResponse]) -> None:
        left_out = request.except_game_id and checked_id(request.except_game_id, "except_game_id")
        reader, clock = InboxReader(self.process, call, request.after), asyncio.get_running_loop().time
        next_heartbeat = clock() + self.settings.heartbeat
        async with self.process.one(Delivery).mailbox(call.player_id, left_out) as mailbox:
            while True:
                try:
                    async with asyncio.timeout_at(next_heartbeat):
                        news, is_due = await anext(mailbox.waiter), False
                except TimeoutError:
                    news, is_due = News(), True
                message = await reader.next_message(mailbox, beyond_games=news.poll or bool(news.names))
                if message or is_due or clock() >= next_heartbeat:
                    await call.send(message or WatchInboxResponse())
                    next_heartbeat = clock() + self.settings.heartbeat
