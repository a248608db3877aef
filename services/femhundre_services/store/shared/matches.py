"""The log through which the lobby asks the game service for games.

The lobby adds a Match in the same transaction that takes its players out of the queue or starts their table,
and deletes the entry once they know the outcome. So any entry may be read again. A match that is still
there when its game moves to the archive expires, since Redis then no longer knows that the game was played.
"""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.log import Entry, Follower, Log
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.redis.script import Script
from femhundre_services.store.transaction import Transaction

MATCHES_KEY = "fh:{lobby}:matches"
_CHANNEL = "fh:matches"
_REJECT = Script(__package__, "reject_match")


def _decoded(payload: bytes) -> Match | None:
    """None stands for one that is damaged or was rejected."""
    with suppress(DecodeError):
        if HEX_ID.fullmatch((match := Match.FromString(payload)).setup.game_id):
            return match
    return None


def add_match(writing: Transaction, match: Match) -> None:
    writing.write("XADD", MATCHES_KEY, "*", "m", match.SerializeToString())
    writing.announce(_CHANNEL, match.setup.game_id)


async def pending_matches(store: Store) -> AsyncIterator[tuple[str, Match]]:
    async for position, stored in Log(store, MATCHES_KEY).entries():
        if match := _decoded(stored):
            yield position, match


async def is_pending(store: Store, position: str) -> bool:
    return bool(await store.call("XRANGE", MATCHES_KEY, position, position))


async def reject_match(store: Store, position: str) -> None:
    await store.run(_REJECT, [MATCHES_KEY], [position, _CHANNEL])


async def delete_match(store: Store, position: str) -> None:
    await store.call("XDEL", MATCHES_KEY, position)


class MatchFollower(Follower):
    channels: tuple[str, ...] = (_CHANNEL,)
    page_size = 200

    def __init__(self, store: Store) -> None:
        super().__init__(Log(store, MATCHES_KEY))

    @abstractmethod
    async def handle_match(self, position: str, match: Match | None) -> None: ...

    async def handle(self, entries: list[Entry]) -> None:
        """A partition that is away must not hold up the others' games. Its own are read again shortly."""
        handling = (self.handle_match(position, _decoded(stored)) for position, stored in entries)
        for outcome in await asyncio.gather(*handling, return_exceptions=True):
            if outcome is not None and not isinstance(outcome, StoreUnavailable):
                raise outcome
