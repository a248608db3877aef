"""The games' logs: one stream a game, one entry a commit.

An entry's id is `VERSION-MARKER`, so the last id alone tells whether a writer has seen all there is.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Commit
from femhundre_log import LogError
from femhundre_services.store.batching import Batcher
from femhundre_services.store.connection import Argument, Store
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.keys import FEED_CHANNEL, WAKE_CHANNEL, partition_key, partition_of, stream_key
from femhundre_services.store.script import Script

_APPEND = Script(__package__, "append")
_EXISTS = Script(__package__, "exists")
_FOLLOW = Script(__package__, "follow")
FOLLOW_PAGE = 64
_READ_PAGE = 1000
_SETTLED_SECONDS = 600


class Head(NamedTuple):
    """A stream's last commit, as far as the reader knows."""

    version: int = 0
    marker: int = 0

    def entry_id(self) -> str:
        return f"{self.version}-{self.marker}" if self.version else ""


class Append(NamedTuple):
    """What to write if the game's stream still ends at `after`."""

    game_id: str
    after: Head
    commits: Sequence[Commit] = ()
    due: int | None = None
    """When the server must next look at the game, in Unix milliseconds. None keeps the time, 0 drops it."""
    milestone: bool = False
    """Whether the scores or the seats changed, so that the feed must hear of it."""
    opened_by: Sequence[str] = ()
    closed_by: Sequence[str] = ()
    """With a milestone: the players whose list of open games gains, and loses, this game."""


def _parsed(payloads: Sequence[bytes]) -> list[Commit]:
    try:
        return list(map(Commit.FromString, payloads))
    except DecodeError:
        raise LogError("a stored commit cannot be decoded") from None


class GameLogs:
    def __init__(self, store: Store, *, linger: float = 0) -> None:
        self._store = store
        groups = range(len(store.slot_groups()))
        self._appends = [Batcher(self._send_appends, linger=linger) for _ in groups]
        self._follows = [Batcher(self._send_follows) for _ in groups]
        self._partition_keys = [
            [partition_key(partition, name) for name in ("deadlines", "feed", "open")]
            for partition in range(store.partitions)
        ]

    def group_of(self, game_id: str) -> int:
        """The number of the game's slot group."""
        return partition_of(game_id, self._store.partitions) if self._store.is_cluster else 0

    def last_call(self, game_id: str) -> Awaitable[None]:
        """Resolves when the game's next append can wait no longer without missing a batch."""
        return self._appends[self.group_of(game_id)].last_call()

    def append(self, append: Append) -> asyncio.Future[int]:
        """Resolves to true once it is on disk, or to false if the stream ends elsewhere."""
        return self._appends[self.group_of(append.game_id)].submit(append)

    async def _send_appends(self, appends: list[Append]) -> list[int]:
        # redis-py and Redis both pay for each argument, so all but the keys and the commits go in one.
        keys: list[str] = []
        payloads: list[bytes] = []
        listed = []
        for game_id, after, commits, due, milestone, opened_by, closed_by in appends:
            partition = partition_of(game_id, self._store.partitions)
            deadlines, feed, open_games = self._partition_keys[partition]
            keys.append(partition_key(partition, f"game:{game_id}"))
            payloads += [commit.SerializeToString() for commit in commits]
            entries = [f"{commit.version}-{commit.marker}" for commit in commits]
            fields: list[object] = [game_id, after.entry_id(), entries, due is not None and str(due)]
            if due is not None:
                keys.append(deadlines)
            if milestone:
                keys += (feed, open_games)
                fields += (opened_by, closed_by)
            listed.append(fields)
        arguments: list[Argument] = [WAKE_CHANNEL, FEED_CHANNEL, json.dumps(listed), *payloads]
        results: list[int] = await self._store.run(_APPEND, keys, arguments)
        return results

    async def follow(self, game_id: str, after: Head) -> list[Commit] | None:
        """Up to FOLLOW_PAGE commits after a known one, or None if that one is not in the log."""
        reply = await self._follows[self.group_of(game_id)].submit((game_id, after))
        if isinstance(reply, int):
            return None
        return await self._with_ending_safe(game_id, _parsed(reply)) if reply else []

    async def _with_ending_safe(self, game_id: str, commits: list[Commit]) -> list[Commit]:
        """A game's end gives away its seed and its result, so it is not read before the replicas have it."""
        if self._store.wait_replicas and commits:
            last = commits[-1]
            is_fresh = last.time.seconds > time.time() - _SETTLED_SECONDS
            is_ending = any(event.HasField("game_ended") for event in last.events)
            if (
                is_fresh
                and is_ending
                and not await self.is_replicated(game_id, Head(last.version, last.marker))
            ):
                raise StoreUnavailable("the log changed under a read")
        return commits

    async def is_replicated(self, game_id: str, head: Head) -> bool:
        """Whether the commit is in the log, and with it on as many replicas as acknowledgements wait for."""
        (reply,) = await self._send_follows([(game_id, head)], replicated=True)
        return not isinstance(reply, int)

    async def _send_follows(
        self, reads: list[tuple[str, Head]], replicated: bool = False
    ) -> list[list[bytes] | int]:
        keys = [stream_key(game_id, self._store.partitions) for game_id, _ in reads]
        arguments: list[Argument] = [FOLLOW_PAGE, *(head.entry_id() for _, head in reads)]
        replies: list[list[bytes] | int] = await self._store.run(
            _FOLLOW, keys, arguments, replicated=replicated
        )
        return replies

    async def page(self, game_id: str, from_version: int = 1, count: int = _READ_PAGE) -> list[Commit]:
        """Up to `count` commits, from the one that holds `from_version`."""
        key = stream_key(game_id, self._store.partitions)
        entries = await self._store.call("XRANGE", key, from_version, "+", "COUNT", count)
        return await self._with_ending_safe(game_id, _parsed([fields[1] for _, fields in entries]))

    async def pages(self, game_id: str, from_version: int = 1) -> AsyncIterator[list[Commit]]:
        """The commits from the one that holds `from_version` to the last. Nothing for an unknown game."""
        while commits := await self.page(game_id, from_version):
            if commits[-1].version < from_version:
                raise LogError("a stored commit is out of order")
            yield commits
            if len(commits) < _READ_PAGE:
                return
            from_version = commits[-1].version + 1

    async def read(self, game_id: str, from_version: int = 1) -> list[Commit]:
        return [commit async for commits in self.pages(game_id, from_version) for commit in commits]

    async def exists(self, game_id: str) -> bool:
        """True only once the game is on as many replicas as acknowledgements wait for."""
        key = stream_key(game_id, self._store.partitions)
        return bool(await self._store.run(_EXISTS, [key], replicated=True))

    async def wakeups(self) -> AsyncIterator[list[tuple[str, int]]]:
        """The games and versions of each batch that anyone appends, after [] once listening has begun."""
        async for message in self._store.listen(WAKE_CHANNEL):
            yield [(word[:32], int(word[32 : word.index("-")])) for word in message.decode().split()]
