"""The feed for other programs: the log of results, read from a cursor, with the games' logs on request."""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, ErrorReason
from femhundre.v1.feed_pb2 import FeedEntry, ListFeedResponse, WatchFeedResponse
from femhundre.v1.result_pb2 import GameResult
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.reads import give_way, giving_way, off_turn
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.scoring.feed.logs import FeedLogs
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.game_results import parse_result
from femhundre_services.store.shared.results import RESULTS_CHANNEL, ResultLog
from femhundre_services.store.wakeups import Wakeups

_CURSOR = re.compile(r"([1-9][0-9]{0,11})-([0-9a-f]{32})")
_UNKNOWN_GAME = "0" * 32  # in the cursor of a result that cannot be read
_RESULTS_PAGE = 100
_MOST_PAGES, _BYTES_PER_ANSWER = 10, 500_000
_POLL_SECONDS = 5

Filter = Callable[[GameResult], bool]


def _entry(position: int, stored: bytes) -> FeedEntry:
    if (result := parse_result(stored)) is None or not HEX_ID.fullmatch(result.setup.game_id):
        return FeedEntry(cursor=f"{position}-{_UNKNOWN_GAME}", error="The game's stored result is damaged")
    return FeedEntry(cursor=f"{position}-{result.setup.game_id}", game_id=result.setup.game_id, result=result)


def _position(cursor: str) -> int:
    if not (parts := _CURSOR.fullmatch(cursor)):
        raise invalid("after", FIELD_MALFORMED, "after must be the cursor of an entry of the feed, or empty")
    return int(parts[1])


def _veiled(cursor: str) -> str:
    """The same cursor without its game's id, for a reader who may not learn of that game."""
    return f"{_position(cursor)}-{digest(cursor)}"


class FeedReader:
    """Keeps nothing for a reader but its cursor, and reads on only when the reader asks for more."""

    def __init__(self, process: Process) -> None:
        self._heartbeat = process.settings.heartbeat
        self._results = ResultLog(process.store)
        self._logs = FeedLogs(process)
        self._new_results = Wakeups(process.store, RESULTS_CHANNEL, poll_seconds=_POLL_SECONDS)

    async def watch(
        self, after: str, *, logs: bool, shows: Filter = lambda result: True
    ) -> AsyncGenerator[WatchFeedResponse, None]:
        """Each entry after a cursor, with `caught_up` once among them, and heartbeats. It never ends."""
        clock = asyncio.get_running_loop().time
        is_caught_up, next_heartbeat = False, clock()
        with self._new_results.waiter() as waiter:
            while True:
                page = await self._page(after)
                after = page[-1].cursor if page else after
                shown = [entry for entry in page if entry.error or shows(entry.result)]
                async with aclosing(self._messages(shown, logs)) as messages:
                    async for message in messages:
                        yield message
                at_end = len(page) < _RESULTS_PAGE
                if at_end and not is_caught_up:
                    yield WatchFeedResponse(caught_up=(is_caught_up := True))
                elif not shown and clock() >= next_heartbeat:
                    yield WatchFeedResponse()
                if shown or clock() >= next_heartbeat:
                    next_heartbeat = clock() + self._heartbeat
                if at_end:
                    async with off_turn():
                        with suppress(TimeoutError):
                            async with asyncio.timeout_at(next_heartbeat + 0.002):
                                await anext(waiter)
                await give_way()

    async def page(self, after: str, size: int, *, logs: bool, shows: Filter) -> ListFeedResponse:
        """One call looks at only so many results. Only then does its cursor pass games that are not shown."""
        response, length = ListFeedResponse(cursor=after), 0
        for _ in range(_MOST_PAGES):
            page = await self._page(after)
            shown = [entry for entry in page if entry.error or shows(entry.result)]
            async with aclosing(self._messages(shown, logs)) as messages:
                async for message in messages:
                    length += message.ByteSize()
                    if len(response.entries) == size or (response.entries and length > _BYTES_PER_ANSWER):
                        return response
                    response.entries.append(message.entry)
                    response.cursor = message.entry.cursor
                    await give_way()
            if len(page) < _RESULTS_PAGE:
                response.caught_up = True
                return response
            after = page[-1].cursor
        if response.cursor != after:
            response.cursor = _veiled(after)
        return response

    async def _page(self, after: str) -> list[FeedEntry]:
        """Each read includes the cursor's own entry, since a restore or a failover may come at any time."""
        if not after:
            return await self._entries(1, _RESULTS_PAGE)
        position = _position(after)
        page = await self._entries(position, _RESULTS_PAGE + 1)
        # A result that has been damaged or mended since cannot be compared, and must not lock the reader out.
        fits = page and _position(page[0].cursor) == position
        if not (
            fits
            and (
                after in (page[0].cursor, _veiled(page[0].cursor))
                or page[0].error
                or after.endswith(_UNKNOWN_GAME)
            )
        ):
            message = f"The cursor {after} is from another server or another history: start over without it"
            raise ApiError(ErrorReason.HISTORY_CHANGED, message)
        return page[1:]

    async def _entries(self, first: int, count: int) -> list[FeedEntry]:
        return [_entry(*found) async for found in giving_way(await self._results.stored(first, count))]

    async def _messages(
        self, entries: list[FeedEntry], logs: bool
    ) -> AsyncGenerator[WatchFeedResponse, None]:
        """Only a few logs are held at a time, and nothing else while the reader is being waited for."""
        while entries:
            size = self._logs.batch_size
            messages, entries = [WatchFeedResponse(entry=entry) for entry in entries[:size]], entries[size:]
            if logs:
                await self._logs.attach([message.entry for message in messages if message.entry.game_id])
            for message in messages:
                yield message
