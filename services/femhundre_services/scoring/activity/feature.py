"""The calls that list and stream the activity. Each reader keeps its own cursor."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from femhundre.v1 import activity_pb2 as pb
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import page_size
from femhundre_services.runtime.serving.reads import off_turn
from femhundre_services.scoring.activity.cursors import CURSOR_KEY, CursorSeal
from femhundre_services.scoring.activity.reading import ActivitySource
from femhundre_services.store.errors import StoreUnavailable

_ENTRIES_PER_MESSAGE = 20


class Activity(Feature):
    service = "scoring"
    stores = (CURSOR_KEY,)
    backup = "The key serves only the cursors into the activity streams, which a restore empties."
    personal = "Nothing."

    async def start(self) -> Iterable[Loop]:
        """Makes the key now, so that reading writes nothing, and works when Redis is full."""
        with suppress(StoreUnavailable):
            await CursorSeal.of(self.store)
        return ()

    @rpc(Access.READER, costly=True)
    async def list_activity(self, request: pb.ListActivityRequest, call: Call) -> pb.ListActivityResponse:
        size = page_size(request.page_size, call)
        reader = await self.process.one(ActivitySource).reader(request.after, call)
        entries = await reader.page(size)
        return pb.ListActivityResponse(entries=entries, cursor=reader.cursor(), caught_up=reader.is_caught_up)

    @rpc(Access.READER, costly=True)
    async def watch_activity(
        self, request: pb.WatchActivityRequest, call: Call[pb.WatchActivityResponse]
    ) -> None:
        """Play in games that the caller may not see causes no message, or its times would give it away."""
        source, clock = self.process.one(ActivitySource), asyncio.get_running_loop().time
        reader, partitions = await source.reader(request.after, call), None
        next_heartbeat, knows_it_is_caught_up = clock() + self.settings.heartbeat, False
        with source.log.wakeups.waiter() as waiter:
            while True:
                entries = await reader.page(_ENTRIES_PER_MESSAGE, partitions)
                caught_up = reader.is_caught_up
                if entries or (caught_up and not knows_it_is_caught_up) or clock() >= next_heartbeat:
                    message = pb.WatchActivityResponse(
                        entries=entries, cursor=reader.cursor(), caught_up=caught_up
                    )
                    await call.send(message)
                    next_heartbeat, knows_it_is_caught_up = clock() + self.settings.heartbeat, caught_up
                partitions = None
                if caught_up:
                    async with off_turn():
                        with suppress(TimeoutError):
                            async with asyncio.timeout_at(next_heartbeat + 0.002):
                                news = await anext(waiter)
                            partitions = None if news.poll else set(map(int, news.names))
