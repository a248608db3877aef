"""Adds games' logs to the feed's entries, at a pace that leaves the machine to the moves."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from time import perf_counter

from google.protobuf.message import DecodeError

from femhundre.v1.feed_pb2 import FeedEntry
from femhundre_log import LogError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import WAKE_CHANNEL
from femhundre_services.store.shared.games import GameLogs, GameSetAside
from femhundre_services.store.wakeups import Wakeups

SET_ASIDE = "The game's stored log was damaged, and has been set aside"
# gRPC's clients refuse a message over 4 MiB by default, so one would stop them at that game for good.
_LARGEST_LOG = 4_000_000
_BATCH, _BATCH_DURING_PLAY = 16, 2
_REST_PER_SECOND_OF_WORK = 9
_LONGEST_REST = 0.25
_LISTEN_SECONDS = 0.2
_PLAY_LASTS_SECONDS = 1


def _attach(entry: FeedEntry, log: bytes | LogError) -> None:
    """A stored log parses as FeedEntry's field `commits`, so no commit is handled one by one."""
    if isinstance(log, GameSetAside):
        entry.error = SET_ASIDE
        return
    try:
        if isinstance(log, LogError):
            raise log
        entry.MergeFromString(log)
    except (DecodeError, LogError):
        entry.ClearField("commits")
        entry.error = "The game's stored log is damaged"
    if not (entry.error or entry.commits):
        entry.error = "The game's stored log is missing"


class FeedLogs:
    """For an operator's command, which has a process to itself."""

    batch_size = _BATCH

    def __init__(self, store: Store) -> None:
        self._logs = GameLogs(store)

    async def attach(self, entries: Sequence[FeedEntry]) -> None:
        """Give each entry its commits, or an error."""
        for entry, log in zip(entries, await self._logs.packed([e.game_id for e in entries]), strict=True):
            if isinstance(log, bytes) and self._is_too_large(log):
                entry.error = "The game's log is too long for one message: read it with ListEvents"
            else:
                _attach(entry, log)

    def _is_too_large(self, log: bytes) -> bool:
        return False


class PacedFeedLogs(FeedLogs):
    """For a server. Its readers take turns, and while moves are being made it rests after each turn."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._turn = asyncio.Lock()
        self._rest_until = 0.0
        self._moves = Wakeups(store, WAKE_CHANNEL, poll_seconds=60)
        self._listening: asyncio.Task[None] | None = None
        self.batch_size = _BATCH_DURING_PLAY

    async def attach(self, entries: Sequence[FeedEntry]) -> None:
        if self._listening is None or self._listening.done():
            self._listening = asyncio.create_task(self._listen_for_moves())
        async with self._turn:
            await asyncio.sleep(self._rest_until - perf_counter())
            began = perf_counter()
            await super().attach(entries)
            if self.batch_size == _BATCH_DURING_PLAY:
                rest = min(_REST_PER_SECOND_OF_WORK * (perf_counter() - began), _LONGEST_REST)
                self._rest_until = perf_counter() + rest

    async def _listen_for_moves(self) -> None:
        """Takes a short sample, since a lasting subscription would cost something for every move."""
        is_played = False
        with self._moves.waiter() as waiter, suppress(TimeoutError):
            async with asyncio.timeout(_LISTEN_SECONDS):
                while not is_played:
                    is_played = bool((await anext(waiter)).names)
        self.batch_size = _BATCH_DURING_PLAY if is_played else _BATCH
        if is_played:
            await asyncio.sleep(_PLAY_LASTS_SECONDS)

    def _is_too_large(self, log: bytes) -> bool:
        return len(log) > _LARGEST_LOG
