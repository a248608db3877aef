"""Reads a WatchInbox stream."""

import asyncio

from femhundre.v1.inbox_pb2 import NoticeKind


class InboxWatch:
    """`inbox` and `cursor` are those of the last message, and `notices` all that have not been taken."""

    def __init__(self, stream):
        self.stream, self.notices = stream, []

    async def read(self):
        async with asyncio.timeout(30):
            while not (message := await self.stream.read()).HasField("inbox"):
                pass
        self.inbox, self.cursor = message.inbox, message.cursor
        self.notices += message.notices

    async def until(self, condition):
        while not condition(self.inbox):
            await self.read()
        return self.inbox

    async def notice(self, kind):
        """Take the first notice of a kind, such as "YOUR_TURN"."""
        await self.until(lambda _: kind in self.kinds())
        return self.notices.pop(self.kinds().index(kind))

    def kinds(self):
        return [NoticeKind.Name(notice.kind).removeprefix("NOTICE_KIND_") for notice in self.notices]

    def close(self):
        self.stream.cancel()
