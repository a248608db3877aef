"""Reads, changes and watches the logs of one kind. A subclass says how events fold into a state."""

import asyncio
import zlib
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import ClassVar, Generic

from google.protobuf.message import DecodeError
from redis.exceptions import ResponseError

from femhundre.v1.event_log_pb2 import EventLogEntry
from femhundre.v1.lobby_records_pb2 import RequestDigest
from femhundre_log import LogError
from femhundre_log.errors import UpgradeNeeded
from femhundre_services.store import clock
from femhundre_services.store.archive import event_log_rows as rows
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.event_logs.folded import Event, Folded, State, id_at
from femhundre_services.store.event_logs.keys import Keys
from femhundre_services.store.projections.projection import Problem, Report
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.transaction import Transaction
from femhundre_services.store.wakeups import Wakeups

_READ = Script(__package__, "read_log")
_DAMAGE = (DecodeError, zlib.error, ResponseError, ValueError, LookupError, TypeError)
_LOGS_CACHED = 256
_DERIVE_SECONDS = 1
_PAGE = 200
_IDLE_AFTER = 24 * 3600 * 1000

Step = Callable[[Folded[State, Event] | None], Sequence[EventLogEntry]]
"""Gives the entries to append to a log."""


@dataclass
class Found(Generic[State, Event]):
    log: Folded[State, Event] | None = None
    is_in_redis: bool = False
    evictions: bytes | None = None
    """How many logs had left Redis. While that stays the same, so does any log that is not in Redis."""
    outage: ArchiveUnavailable | None = None
    """Why it is not known for sure that there is no such log. One may still be begun."""


class EventLogs(ABC, Generic[State, Event]):
    name: ClassVar[str]
    """The hash tag of its keys."""
    kind: type[Event]

    def __init__(self, store: Store) -> None:
        self.store, self.keys = store, Keys(self.name)
        self.wakeups = Wakeups(store, self.keys.channel, poll_seconds=1)
        self._queue = lru_cache(_LOGS_CACHED)(self._new_queue)

    @abstractmethod
    def evolve(self, state: State | None, event: Event, time: int) -> State:
        """It must leave `state` as it is, since that is shared."""

    def listed_under(self, state: State) -> Collection[str]:
        """The groups in which `listed` finds it, such as the ids of its people. None may hold a colon."""
        return ()

    def due_at(self, state: State) -> int | None:
        """When something is to be done about it, in Unix milliseconds: see due.py. 0 is at once."""
        return None

    def is_over(self, state: State) -> bool:
        """One that is not stays in Redis for a day longer after its last change."""
        return False

    def removes_text(self, event: Event) -> bool:
        """Appending such an event replaces every event by its `scrubbed` form, in the same step."""
        return False

    def scrubbed(self, event: Event, state: State) -> Event:
        """The event without the texts that have been removed by the time of `state`."""
        return event

    def outlasting(self, restored: State, replaced: State) -> Sequence[Event]:
        """The events that remove again what a restore has brought back."""
        return ()

    async def derive(self, state: State) -> None:
        """Write what follows from a log and lies outside it, as it changes, is imported or is archived."""

    async def read(self, log_id: str) -> Folded[State, Event] | None:
        return await self.append(log_id, lambda log: ())

    async def change(
        self,
        log_id: str,
        decide: Callable[[State | None], Sequence[Event]],
        request: RequestDigest | None = None,
    ) -> Folded[State, Event] | None:
        """Append what `decide` gives, deciding again after each conflict. A repeated request adds nothing."""
        is_repeat = False

        def step(log: Folded[State, Event] | None) -> list[EventLogEntry]:
            nonlocal is_repeat
            if is_repeat := bool(log and request and log.has(request)):
                return []
            entries: list[EventLogEntry] = []
            time = max(clock.now(), log.time if log else 0)
            for event in decide(log.state if log else None):
                entries.append(entry := EventLogEntry(request=None if entries else request))
                entry.time.FromMilliseconds(time)
                entry.event.Pack(event, "/")
            return entries

        changed = await self.append(log_id, step)
        if is_repeat:  # The first attempt may have yet to reach Redis's replicas.
            await Transaction(self.store, self.keys.due).commit()
        if changed:
            with suppress(StoreUnavailable, TimeoutError):  # The change stands, and its due time tries again.
                async with asyncio.timeout(_DERIVE_SECONDS):
                    await self.derive(changed.state)
        return changed

    async def append(self, log_id: str, step: Step[State, Event]) -> Folded[State, Event] | None:
        """A replica's steps on one log are taken in turn, and those that wait share a read and a write."""
        if isinstance(outcome := await self._queue(log_id).submit(step), Exception):
            raise outcome
        return outcome

    async def watch(
        self, log_id: str, heartbeat: float
    ) -> AsyncGenerator[tuple[Folded[State, Event], bool], None]:
        """The log at once and after each change, with True. After so many quiet seconds, with False."""
        with self.wakeups.waiter(log_id) as waiter:
            latest, known = await self.read(log_id), None
            while latest:
                yield latest, latest.stored != known
                known = latest.stored
                with suppress(TimeoutError):
                    async with asyncio.timeout(heartbeat):
                        async for _ in waiter:
                            with suppress(StoreUnavailable):  # The next poll reads again.
                                latest = await self.read(log_id)
                            if not latest or (latest.stored is not known and latest.stored != known):
                                break

    async def listed(self, group: str, count: int, after: str = "") -> list[str]:
        """The positions of a group's logs, the newest first. A damaged one is left out."""
        found: list[str] = []
        while len(found) < count and (page := await self._candidates(group, count - len(found), after)):
            # The archive's rows are out of date for a log that has come back.
            logs = await asyncio.gather(*(self.read_if_sound(id_at(position)) for position in page))
            found += [log.position for log in logs if log and group in self.listed_under(log.state)]
            after = page[-1]
        return found

    async def read_if_sound(self, log_id: str) -> Folded[State, Event] | None:
        with suppress(LogError):
            return await self.read(log_id)
        return None

    async def in_redis_under(self, group: str) -> list[str]:
        """The ids of those of a group's logs that are in Redis, as all with a due time are."""
        entries = await self.store.call("ZRANGE", self.keys.index, f"({group}:", f"({group};", "BYLEX")
        return [entry.decode().rpartition(":")[2] for entry in entries]

    async def all_under(self, group: str) -> AsyncIterator[Folded[State, Event]]:
        after = ""
        while page := await self.listed(group, _PAGE, after):
            for after in page:
                if log := await self.read(id_at(after)):
                    yield log

    async def ids_in_redis(self) -> list[str]:
        return [each.decode() for each in await self.store.call("ZRANGE", self.keys.idle, 0, -1)]

    async def all_ids(self) -> list[str]:
        """Redis is read first, so a log that moves meanwhile is not missed."""
        ids = set(await self.ids_in_redis())
        if await self.has_archived():
            ids.update(await self.store.archive.run(partial(rows.versions, kind=self.name)))
        return sorted(ids)

    async def all(self, unreadable: Report) -> AsyncIterator[Folded[State, Event]]:
        for log_id in await self.all_ids():
            try:
                log = (await self.find(log_id)).log
            except LogError:
                unreadable(Problem(self.name.removesuffix("s"), log_id, "its log is damaged"))
            else:
                if log:
                    yield log

    async def has_archived(self) -> bool:
        return bool(await self.store.call("HEXISTS", self.keys.counters, "evictions"))

    async def _candidates(self, group: str, count: int, after: str) -> list[str]:
        bounds = (f"({group}:{after}" if after else f"({group};", f"({group}:")
        entries = await self.store.call("ZRANGE", self.keys.index, *bounds, "BYLEX", "REV", "LIMIT", 0, count)
        found = {entry.decode().partition(":")[2] for entry in entries}
        if await self.has_archived():
            query = partial(rows.listed, kind=self.name, group=group, count=count, after=after)
            found.update(await self.store.archive.run(query))
        return sorted(found, reverse=True)[:count]

    def index_entries(self, log: Folded[State, Event]) -> set[str]:
        position = log.position
        return {f"{group}:{position}" for group in self.listed_under(log.state)}

    def extended(
        self, log_id: str, log: Folded[State, Event] | None, entries: Sequence[EventLogEntry]
    ) -> Folded[State, Event] | None:
        """Scrubbing follows from the events, so a replica's cache loses a text as the stored log does."""
        if not entries:
            return log
        log = self._folded(log_id, log, entries)
        if not any(self.removes_text(event) for _, event in log.events[-len(entries) :]):
            return log
        for entry in (entries := log.entries()):
            entry.event.Pack(self.scrubbed(self.kind.FromString(entry.event.value), log.state), "/")
        return self._folded(log_id, None, entries)

    def _folded(
        self, log_id: str, log: Folded[State, Event] | None, entries: Sequence[EventLogEntry]
    ) -> Folded[State, Event]:
        events = [(each.time.ToMilliseconds(), self.kind.FromString(each.event.value)) for each in entries]
        state = self.evolve(log.state if log else None, events[0][1], events[0][0])
        for time, event in events[1:]:
            state = self.evolve(state, event, time)
        stored = tuple(each.SerializeToString() for each in entries)
        requests = {each.request.id: each.request.body for each in entries if each.request.id}
        if log is None:
            return Folded(log_id, state, tuple(events), stored, requests)
        return Folded(
            log_id, state, (*log.events, *events), log.stored + stored, {**log.requests, **requests}
        )

    async def find(
        self, log_id: str, known: Found[State, Event] | None = None, *, to_begin: bool = False
    ) -> Found[State, Event]:
        """Reads what `known` lacks, with no use of the cache. Raises LogError if the log is damaged."""
        with self._reporting_damage(log_id):
            found = await self._find(log_id, known)
        # Only a retry asks for a new log under a used id, and none comes after so many others have left.
        if found.outage and not (
            to_begin and await self.store.call("ZSCORE", self.keys.evicted, log_id) is None
        ):
            raise found.outage
        return found

    async def archived(self, log_id: str) -> Folded[State, Event] | None:
        """The archive's copy, whatever Redis has or believes."""
        with self._reporting_damage(log_id):
            read = partial(rows.entries_of, kind=self.name, log_id=log_id)
            return self.extended(log_id, None, await self.store.archive.run(read))

    @contextmanager
    def _reporting_damage(self, log_id: str) -> Iterator[None]:
        try:
            yield
        except UpgradeNeeded:
            raise
        except _DAMAGE as error:
            raise LogError(f"the log {log_id} among the {self.name} is damaged") from error

    async def _find(self, log_id: str, known: Found[State, Event] | None) -> Found[State, Event]:
        log = known.log if known else None
        last = (log.version, log.stored[-1]) if log else (0, b"")
        evictions, kept, rest = await self.store.run(_READ, [self.keys.log(log_id), self.keys.counters], last)
        if kept or rest:
            entries = list(map(EventLogEntry.FromString, rest))
            return Found(self.extended(log_id, log if kept else None, entries), True, evictions)
        if known and not (known.is_in_redis or known.outage) and known.evictions == evictions:
            return known
        try:
            return Found(await self.archived(log_id) if evictions else None, False, evictions)
        except ArchiveUnavailable as outage:
            return Found(None, False, evictions, outage)

    def _new_queue(self, log_id: str) -> Batcher[Step[State, Event], Folded[State, Event] | Exception | None]:
        found = Found[State, Event]()

        async def take(steps: list[Step[State, Event]]) -> list[Folded[State, Event] | Exception | None]:
            nonlocal found
            while True:
                found = await self.find(log_id, found, to_begin=True)
                log, outcomes = found.log, list[Folded[State, Event] | Exception | None]()
                for step in steps:
                    try:
                        outcomes.append(log := self.extended(log_id, log, step(log)))
                    except Exception as refusal:
                        outcomes.append(refusal)
                if found.outage:
                    outcomes = [each if isinstance(each, Folded) else found.outage for each in outcomes]
                if log is None or log is found.log:
                    return outcomes
                if await self._write(found, log):
                    found = Found(log, is_in_redis=True)
                    return outcomes

        return Batcher(take)

    def unchanged(self, log: Folded[State, Event], *, frees_memory: bool = False) -> Transaction:
        """A transaction that holds only while the log is in Redis, and as it was read."""
        writing = Transaction(self.store, key := self.keys.log(log.id), frees_memory=frees_memory)
        writing.expect(key, str(log.version), log.stored[-1])
        writing.expect(key, str(log.version + 1), None)
        return writing

    async def _write(self, found: Found[State, Event], log: Folded[State, Event]) -> bool:
        keys, key, old = self.keys, self.keys.log(log.id), found.log if found.is_in_redis else None
        if old:
            writing = self.unchanged(old)
        else:
            (writing := Transaction(self.store, key)).expect(key, "1", None)
            writing.expect(keys.counters, "evictions", found.evictions)
        before = old.stored if old else ()
        for index, entry in enumerate(log.stored):
            if index >= len(before) or entry != before[index]:
                writing.write("HSET", key, index + 1, entry)
        if any(self.removes_text(event) for _, event in log.events[found.log.version if found.log else 0 :]):
            writing.write("SADD", keys.scrubbed, log.id)
            writing.write("ZADD", keys.in_files, clock.now(), f"{log.id}:{log.version}")
        listed, unlisted = self.index_entries(log), self.index_entries(old) if old else set()
        for each in unlisted - listed:
            writing.write("ZREM", keys.index, each)
        for each in listed - unlisted:
            writing.write("ZADD", keys.index, 0, each)
        if (due := self.due_at(log.state)) is not None:
            writing.write("ZADD", keys.due, "LT", due, log.id)
        writing.write("ZADD", keys.idle, log.time + (0 if self.is_over(log.state) else _IDLE_AFTER), log.id)
        writing.announce(keys.channel, log.id)
        return await writing.commit()
