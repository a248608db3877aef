"""The log through which the lobby asks the game service for games.

The lobby adds a Match in the same transaction that takes its players out of the queue or starts their table,
and deletes the entry once they know the outcome. So any entry may be read again. A match that is still
there when its game moves to the archive expires, since Redis then no longer knows that the game was played.
"""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import ClassVar

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.log import START, Entry, Follower, Log
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import HEX_ID, partition_of
from femhundre_services.store.redis.script import Script
from femhundre_services.store.replicas import Replicas
from femhundre_services.store.transaction import Transaction
from femhundre_services.store.wakeups import News

MATCHES_KEY = "fh:{lobby}:matches"
ASKED, SETTLED = "asked", "settled"
"""What is announced of a match: that it was added, and that its game was created or never will be."""
_OWN = Script(__package__, "own_matches")
_OVERDUE_MS = 1000
_REJECT = Script(__package__, "reject_match")


def _decoded(payload: bytes) -> Match | None:
    """None stands for one that is damaged or was rejected."""
    with suppress(DecodeError):
        if HEX_ID.fullmatch((match := Match.FromString(payload)).setup.game_id):
            return match
    return None


def _channel(news: str, partition: int) -> str:
    return f"fh:matches:{news}:{partition}"


def add_match(writing: Transaction, match: Match, partitions: int) -> None:
    partition = partition_of(match.setup.game_id, partitions)
    writing.write("XADD", MATCHES_KEY, "*", partition, match.SerializeToString())
    writing.announce(_channel(ASKED, partition), match.setup.game_id)


async def announce_game(store: Store, game_id: str) -> None:
    await store.call("PUBLISH", _channel(SETTLED, partition_of(game_id, store.partitions)), game_id)


async def pending_matches(store: Store) -> AsyncIterator[tuple[str, Match]]:
    async for position, stored in Log(store, MATCHES_KEY).entries():
        if match := _decoded(stored):
            yield position, match


async def is_pending(store: Store, position: str) -> bool:
    return bool(await store.call("XRANGE", MATCHES_KEY, position, position))


async def reject_match(store: Store, position: str, game_id: str) -> None:
    channel = _channel(SETTLED, partition_of(game_id, store.partitions))
    await store.run(_REJECT, [MATCHES_KEY], [position, channel])


async def delete_match(store: Store, position: str) -> None:
    await store.call("XDEL", MATCHES_KEY, position)


class _ShareChanged(Exception):
    pass


class MatchFollower(Follower):
    """A service's replicas share the partitions. A match that has waited for a second is anybody's."""

    service: ClassVar[str]
    listens_for: ClassVar[str]
    page_size = 200

    def __init__(self, store: Store, replicas: Replicas) -> None:
        super().__init__(Log(store, MATCHES_KEY))
        self._replicas = replicas
        self._own: list[int] = []

    def _share(self) -> list[int]:
        partitions = range(self.log.store.partitions)
        return self._replicas.shares(partitions, lambda replica: self.service in replica.services)

    async def keep_following(self) -> None:
        while True:
            self._own = self._share()
            self.channels = tuple(_channel(self.listens_for, partition) for partition in self._own)
            with suppress(_ShareChanged):
                await super().keep_following()

    async def checkpoint(self, news: News) -> str:
        if news.poll and self._share() != self._own:
            raise _ShareChanged
        return START

    async def page(self, after: str) -> list[Entry]:
        arguments: list[str | int] = [
            after,
            self.page_size,
            _OVERDUE_MS,
            f" {' '.join(map(str, self._own))} ",
        ]
        found = await self.log.store.run(_OWN, [MATCHES_KEY], arguments)
        return [Entry(position.decode(), stored) for position, stored in found]

    @abstractmethod
    async def handle_match(self, position: str, match: Match | None) -> None: ...

    async def handle(self, entries: list[Entry]) -> None:
        """A partition that is away must not hold up the others' games. Its own are read again shortly."""
        handling = (self.handle_match(position, _decoded(stored)) for position, stored in entries)
        for outcome in await asyncio.gather(*handling, return_exceptions=True):
            if outcome is not None and not isinstance(outcome, StoreUnavailable):
                raise outcome
