"""Keeps any number of streams up to date with records, through one subscription and one reader."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Generic

from femhundre_services.lobby.records import Record, Records

_READ_PAGE = 500
_POLL_SECONDS = 2


class Watch:
    """Holds only the latest state of its record, so a slow stream costs no memory."""

    def __init__(self) -> None:
        self.stored: bytes | None = None
        self.has_read = False
        self._news = asyncio.Event()

    def show(self, stored: bytes | None) -> None:
        if stored != self.stored or not self.has_read:
            self.stored, self.has_read = stored, True
            self._news.set()

    async def changed(self, within: float) -> bool:
        """Wait for the first reading, or for one that differs from the last."""
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                await self._news.wait()
        has_news = self._news.is_set()
        self._news.clear()
        return has_news


class Watches(Generic[Record]):
    def __init__(self, records: Records[Record]) -> None:
        self._records = records
        self._watches: dict[str, set[Watch]] = {}
        self._unread: dict[str, None] = {}
        self._has_unread = asyncio.Event()
        self.loops = (self._keep_listening, self._keep_polling, self._keep_reading)

    @contextmanager
    def watch(self, record_id: str) -> Iterator[Watch]:
        """A watch that shows nothing older than the moment at which it was opened."""
        watch = Watch()
        watches = self._watches.setdefault(record_id, set())
        watches.add(watch)
        self._mark([record_id])
        try:
            yield watch
        finally:
            watches.remove(watch)
            if not watches:
                del self._watches[record_id]
                self._unread.pop(record_id, None)

    def _mark(self, ids: Iterable[str]) -> None:
        self._unread.update((record_id, None) for record_id in ids if record_id in self._watches)
        if self._unread:
            self._has_unread.set()

    async def _keep_listening(self) -> None:
        async for message in self._records.store.listen(self._records.channel):
            self._mark(message.decode().split() or self._watches)

    async def _keep_polling(self) -> None:
        """Makes up for wake-ups that were lost and for readings that failed."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            self._mark(self._watches)

    async def _keep_reading(self) -> None:
        while True:
            await self._has_unread.wait()
            # Only those who watched before the reading began may be shown it.
            page = {
                record_id: list(self._watches[record_id]) for record_id in islice(self._unread, _READ_PAGE)
            }
            for record_id in page:
                del self._unread[record_id]
            if not self._unread:
                self._has_unread.clear()
            for watches, stored in zip(page.values(), await self._records.read(list(page)), strict=True):
                for watch in watches:
                    watch.show(stored)
