"""A shared log, which is a Redis stream with one value in each entry, and the one way to follow it."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import NamedTuple

from femhundre_services.store.redis.connection import Store
from femhundre_services.store.wakeups import News, Wakeups

START = "0-0"
_PAGE = 1000


class Entry(NamedTuple):
    position: str
    value: bytes


class Log:
    def __init__(self, store: Store, key: str) -> None:
        self.store, self.key = store, key

    async def page(self, after: str | int, count: int, until: str | int = "+") -> list[Entry]:
        entries = await self.store.call("XRANGE", self.key, f"({after}", until, "COUNT", count)
        return [Entry(position.decode(), fields[1]) for position, fields in entries]

    async def entries(self, after: str | int = START, until: str | int = "+") -> AsyncIterator[Entry]:
        while page := await self.page(after, _PAGE, until):
            for entry in page:
                yield entry
            after = page[-1].position

    async def last_position(self) -> str:
        last = await self.store.call("XREVRANGE", self.key, "+", "-", "COUNT", 1)
        return last[0][0].decode() if last else START


class Follower(ABC):
    """Is given a log's entries in order, each at least once. A projection has `Consumer` instead."""

    channels: tuple[str, ...] = ()
    """Where new entries are announced. With none, the log is only polled."""
    poll_seconds = 1.0
    page_size = _PAGE

    def __init__(self, log: Log) -> None:
        self.log = log
        self.position = START

    @abstractmethod
    async def handle(self, entries: list[Entry]) -> bool | None:
        """Give False to read no further until the next wake-up."""

    async def checkpoint(self, news: News) -> str | None:
        """The position to go on from after a wake-up, or None to let this one pass."""
        return self.position

    async def page(self, after: str) -> list[Entry]:
        return await self.log.page(after, self.page_size)

    async def keep_following(self) -> None:
        with Wakeups(self.log.store, *self.channels, poll_seconds=self.poll_seconds).waiter() as waiter:
            async for news in waiter:
                after = await self.checkpoint(news)
                while after and (entries := await self.page(after)):
                    if await self.handle(entries) is False:
                        break
                    self.position = entries[-1].position
                    after = self.position if len(entries) == self.page_size else None
