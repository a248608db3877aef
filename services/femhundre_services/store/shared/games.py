"""The games' logs: one stream a game, one entry a commit.

An entry's id is `VERSION-MARKER`, so the last id alone tells whether a writer has seen all there is.
Once an ended game has moved to the archive, the same reads are answered from there.
"""

import asyncio
import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from functools import partial
from typing import NamedTuple

from google.protobuf.message import DecodeError
from redis.exceptions import ResponseError
from sqlalchemy import Connection

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.log_pb2 import Commit
from femhundre_log import LogError
from femhundre_log.table.game import Game
from femhundre_services.store import clock
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.keys import (
    ACTIVITY,
    ACTIVITY_CHANNEL,
    EVICTIONS,
    LAST_MILESTONE,
    LATEST_ACTIVITY,
    MILESTONE_CHANNEL,
    MILESTONES,
    WAKE_CHANNEL,
    partition_key,
    partition_of,
    stream_key,
)
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import TOMBSTONE
from femhundre_services.store.wakeups import News, partition_wakeups

_APPEND = Script(__package__, "append")
_FOLLOW = Script(__package__, "follow")
FOLLOW_PAGE = 64
_READ_PAGE = 1000
_SETTLED_SECONDS = 600
_POLL_SECONDS = 5
_ACTIVITY_KEPT = 64_000
"""Entries, which the partitions share evenly."""


class GameSetAside(LogError):
    """An operator has taken the game out of use, because its log was damaged."""


class Head(NamedTuple):
    """A stream's last commit, as far as the reader knows."""

    version: int = 0
    marker: int = 0

    @staticmethod
    def of(last: Commit | Game) -> "Head":
        return Head(last.version, last.marker)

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
    """Whether the scores or the seats changed, so that scoring must hear of it."""
    opened_by: Sequence[str] = ()
    closed_by: Sequence[str] = ()
    """With a milestone: the players whose list of open games gains, and loses, this game.

    The lists of live games count as such owners too: see live_index.py.
    """
    evictions: int | None = None
    """For a new game: write it only if just so many games have left its partition."""
    activity: Sequence[bytes] = ()
    """The records for the partition's activity stream."""


def decoded(payloads: Sequence[bytes]) -> list[Commit]:
    try:
        return list(map(Commit.FromString, payloads))
    except DecodeError:
        raise LogError("a stored commit cannot be decoded") from None


def _between(payloads: list[bytes], start: int, end: int | None, count: int) -> list[bytes]:
    """What XRANGE would give of these commits."""

    def version(payload: bytes) -> int:
        return decoded([payload])[0].version

    last = bisect_right(payloads, end, key=version) if end else None
    return payloads[bisect_left(payloads, start, key=version) : last][: count or None]


class GameLogs:
    """The one reader and writer of commits. A read raises LogError if what is stored is damaged."""

    def __init__(self, store: Store, *, linger: float = 0, or_staged: bool = False) -> None:
        """With `or_staged`, it also reads the logs of an import that is under way."""
        self.store, self._hides_staged = store, not or_staged
        self._appends: dict[str, Batcher[Append, int]] = defaultdict(
            lambda: Batcher(self._send_appends, linger=linger)
        )
        self._follows = [Batcher(self._send_follows) for _ in store.slot_groups()]
        self.wakeups = partition_wakeups(store, poll_seconds=_POLL_SECONDS)
        """By partition, what other writers have appended. This object's own appends may be left out."""
        self._partition_keys = [
            (
                partition_key(p, "deadlines"),
                [partition_key(p, name) for name in (ACTIVITY, LATEST_ACTIVITY)],
                [partition_key(p, name) for name in (MILESTONES, LAST_MILESTONE, "open", EVICTIONS)],
            )
            for p in range(store.partitions)
        ]

    def group_of(self, game_id: str) -> int:
        """The number of the game's slot group."""
        return partition_of(game_id, self.store.partitions) if self.store.is_cluster else 0

    def wait_for_batch(self, game_id: str) -> Awaitable[None]:
        """Wait until just before the game's next batch is sent, so that its moves are decided together."""
        return self._batcher_of(game_id).wait_for_batch()

    def append(self, append: Append) -> asyncio.Future[int]:
        """Resolves to true once it is on disk, or to false if the stream ends elsewhere."""
        return self._batcher_of(append.game_id).submit(append)

    def _batcher_of(self, game_id: str) -> Batcher[Append, int]:
        """One for each server, so that its games share an fsync, and one that is down holds up no other."""
        store = self.store
        return self._appends[
            store.server_of(stream_key(game_id, store.partitions)) if store.is_cluster else ""
        ]

    async def _send_appends(self, appends: list[Append]) -> list[int]:
        if not self.store.is_cluster:
            results: list[int] = await self.store.run(_APPEND, *self._script_call(appends))
            return results
        groups: dict[int, list[Append]] = defaultdict(list)
        for append in appends:
            groups[self.group_of(append.game_id)].append(append)
        replies = await self.store.run_each(_APPEND, list(map(self._script_call, groups.values())))
        by_group = dict(zip(groups, map(iter, replies), strict=True))
        return [next(by_group[self.group_of(append.game_id)]) for append in appends]

    def _script_call(self, appends: list[Append]) -> tuple[list[str], list[Argument]]:
        # redis-py and Redis both pay for each argument, so all but the keys and the commits go in one.
        keys: list[str] = []
        payloads: list[bytes] = []
        listed = []
        for game_id, after, commits, due, milestone, opened_by, closed_by, evictions, activity in appends:
            partition = partition_of(game_id, self.store.partitions)
            deadlines, activity_keys, milestone_keys = self._partition_keys[partition]
            keys.append(partition_key(partition, f"game:{game_id}"))
            payloads += [commit.SerializeToString() for commit in commits]
            entries = [f"{commit.version}-{commit.marker}" for commit in commits]
            fields: list[object] = [game_id, after.entry_id(), entries, due is not None and str(due)]
            fields += (self.wakeups[partition].is_subscribed, len(activity))
            if due is not None:
                keys.append(deadlines)
            if activity:
                keys += activity_keys
                payloads += activity
            if milestone:
                keys += milestone_keys
                fields += (opened_by, closed_by, evictions is not None and str(evictions))
            listed.append(fields)
        kept = str(_ACTIVITY_KEPT // self.store.partitions)
        return keys, [
            json.dumps((WAKE_CHANNEL, MILESTONE_CHANNEL, ACTIVITY_CHANNEL, kept, listed)),
            *payloads,
        ]

    async def follow(self, game_id: str, after: Head) -> list[Commit] | None:
        """Up to FOLLOW_PAGE commits after a known one, or None if that one is not in the log.

        Calls that are made at one time share a round trip.
        """
        reply = await self._follows[self.group_of(game_id)].submit((game_id, after))
        if isinstance(reply, int):
            return await self._follow_archived(game_id, after)
        if not reply and not after.version:
            return await self._follow_archived(game_id, after) or []
        await self._hold_back_ending(game_id, reply)
        return decoded(reply)

    async def _follow_archived(self, game_id: str, after: Head) -> list[Commit] | None:
        commits = decoded(_between(await self._moved(game_id), after.version, None, FOLLOW_PAGE + 1))
        if after.version and (not commits or Head.of(commits.pop(0)) != after):
            return None
        return commits[:FOLLOW_PAGE]

    async def page(self, game_id: str, from_version: int = 1, count: int = _READ_PAGE) -> list[Commit]:
        """Up to `count` commits, from the one that holds `from_version`."""
        return decoded(await self._range(game_id, from_version, count=count))

    async def read(self, game_id: str, from_version: int = 1) -> list[Commit]:
        """The commits from the one that holds `from_version` to the last. Empty for an unknown game."""
        return decoded(await self._range(game_id, from_version))

    async def read_joined(self, game_id: str, after: Head, until: int | None = None) -> Commit | None:
        """All that follows a known commit, up to a version, or None if that commit is not in the log.

        It comes as one commit with all the events and the last version, which takes a third of the time
        to decode. If nothing follows, that commit is empty.
        """
        payloads = await self._range(game_id, after.version, until)
        if after.version and (not payloads or Head.of(decoded([payloads.pop(0)])[0]) != after):
            return None
        return decoded([b"".join(payloads)])[0]

    async def serialised(self, game_id: str) -> list[bytes]:
        """All of a game's commits, as they are stored."""
        return await self._range(game_id, 1)

    async def packed(self, game_ids: Sequence[str]) -> list[bytes | LogError]:
        """Each game's log as a serialised ArchivedLog, which also parses as `repeated Commit commits = 1`."""
        moved = await self.not_in_redis(game_ids)
        logs = dict(zip(moved, await self._archived_logs(moved), strict=True)) if moved else {}
        for game_id in set(game_ids) - logs.keys():
            try:
                logs[game_id] = ArchivedLog(commits=await self.serialised(game_id)).SerializeToString()
            except LogError as error:
                logs[game_id] = error
        return [logs[game_id] for game_id in game_ids]

    async def _archived_logs(self, game_ids: Sequence[str]) -> list[bytes | LogError]:
        if not await is_bound(self.store):
            return [b""] * len(game_ids)

        def read(database: Connection) -> tuple[list[str], list[bytes | LogError]]:
            hides = self._hides_staged and not self.store.is_older
            staged = log_rows.staged_among(database, game_ids) if hides else []
            return staged, log_rows.logs_of(database, game_ids)

        staged, logs = await self.store.archive.run(read)
        # An import gives results only once its file is whole, and has closed the club if it is to be closed.
        hidden = await ResultLog(self.store).lacking(staged) if staged else []
        return [b"" if game_id in hidden else log for game_id, log in zip(game_ids, logs, strict=True)]

    async def is_in_redis(self, game_id: str) -> bool:
        """True also for one that is damaged or set aside."""
        return bool(await self.store.call("EXISTS", stream_key(game_id, self.store.partitions)))

    async def not_in_redis(self, game_ids: Sequence[str]) -> list[str]:
        is_here = await asyncio.gather(*map(self.is_in_redis, game_ids))
        return [game_id for game_id, here in zip(game_ids, is_here, strict=True) if not here]

    async def _moved(self, game_id: str) -> list[bytes]:
        """A game's commits if it has moved to the archive, and otherwise none."""
        return [] if await self.is_in_redis(game_id) else await self.archived(game_id)

    async def _has_moved(self, game_id: str) -> bool:
        if await self.is_in_redis(game_id) or not await is_bound(self.store):
            return False
        return bool(await self.store.archive.run(partial(log_rows.held_logs, game_ids=[game_id])))

    async def archived(self, game_id: str) -> list[bytes]:
        """The commits that the archive holds, whether or not Redis has the game too."""
        (log,) = await self._archived_logs([game_id])
        if isinstance(log, LogError):
            raise log
        return ArchivedLog.FromString(log).commits[:]

    async def _range(self, game_id: str, start: int, end: int | None = None, count: int = 0) -> list[bytes]:
        """The stored commits between two versions: the first `count`, or with 0 all, a page at a time."""
        key = stream_key(game_id, self.store.partitions)
        payloads: list[bytes] = []
        while True:
            try:
                entries = await self.store.call(
                    "XRANGE", key, start, end or "+", "COUNT", count or _READ_PAGE
                )
            except ResponseError as error:
                if not str(error).startswith("WRONGTYPE"):
                    raise
                if await self.store.call("MGET", key) == [TOMBSTONE]:  # GET would fail for another type
                    raise GameSetAside("it was damaged, and has been set aside") from None
                raise LogError("the game's key does not hold a log") from None
            # The game may also have moved between two pages.
            if not entries and (moved := await self._moved(game_id)):
                return payloads + _between(moved, start, end, count)
            payloads += [fields[1] for _, fields in entries]
            if entries and (last := Head.of(decoded(payloads[-1:])[0])).entry_id().encode() != entries[-1][0]:
                raise LogError("a stored commit is out of order")
            if count or len(entries) < _READ_PAGE:
                await self._hold_back_ending(game_id, payloads)
                return payloads
            start = last.version + 1

    async def _hold_back_ending(self, game_id: str, payloads: list[bytes]) -> None:
        """A game's end gives away its seed and its result, so nobody reads it before the replicas have it."""
        if self.store.wait_replicas and payloads:
            (last,) = decoded(payloads[-1:])
            is_recent = last.time.seconds > clock.seconds() - _SETTLED_SECONDS
            if is_recent and any(event.HasField("game_ended") for event in last.events):
                await self.wait_for_replicas(game_id, Head.of(last))

    async def wait_for_replicas(self, game_id: str, head: Head) -> None:
        """Raises StoreUnavailable unless the commit is on as many replicas as acknowledgements wait for."""
        if (
            self.store.wait_replicas
            and await self._send_follows([(game_id, head)], replicated=True) == [0]
            and not await self._has_moved(game_id)
        ):
            raise StoreUnavailable("the log changed under a read")

    async def _send_follows(
        self, reads: list[tuple[str, Head]], replicated: bool = False
    ) -> list[list[bytes] | int]:
        keys = [stream_key(game_id, self.store.partitions) for game_id, _ in reads]
        arguments: list[Argument] = [FOLLOW_PAGE, *(head.entry_id() for _, head in reads)]
        replies: list[list[bytes] | int] = await self.store.run(
            _FOLLOW, keys, arguments, replicated=replicated
        )
        return replies

    async def exists(self, game_id: str) -> bool:
        """True only once the game is on as many replicas as acknowledgements wait for."""
        has_stream = await self._send_follows([(game_id, Head())], replicated=True) != [[]]
        return has_stream or await self._has_moved(game_id)


def appended(news: News) -> list[tuple[str, int]]:
    """The games and versions that wake-ups have named."""
    return [(name[:32], int(name[32 : name.index("-")])) for name in news.names]
