"""The mechanism beneath score pads and tournaments, tried on a list of words."""

import asyncio
import math
from contextlib import aclosing
from functools import partial

import pytest
from google.protobuf.wrappers_pb2 import StringValue

from femhundre.v1.lobby_records_pb2 import RequestDigest
from femhundre_services.runtime.background import in_background
from femhundre_services.store import clock
from femhundre_services.store.errors import RequestIdReused
from femhundre_services.store.event_logs import due
from femhundre_services.store.event_logs.due import keep_acting, make_due
from femhundre_services.store.event_logs.folded import id_at
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.event_logs.moving import catch_up_with_archive, move_idle, save_scrubbed
from tests.support.waiting import eventually

A, B, C = (letter * 32 for letter in "abc")


class Words(EventLogs):
    """`-word` removes a word, and the word `ring` makes it due."""

    name, kind = "pads", StringValue

    def evolve(self, state, event, time):
        return (*(word for word in state or () if f"-{word}" != event.value), event.value)

    def listed_under(self, state):
        return state

    def due_at(self, state):
        return 0 if state[-1] == "ring" else None

    def removes_text(self, event):
        return event.value.startswith("-")

    def scrubbed(self, event, state):
        return StringValue(value="gone") if f"-{event.value}" in state else event

    async def say(self, log_id, word, request=None):
        return await self.change(log_id, lambda state: [StringValue(value=word)], request)


async def test_changes_on_two_replicas_at_once_are_each_decided_on_all_before_them(store):
    def count(state):
        if len(state or ()) == 150:
            raise OverflowError
        return [StringValue(value=str(len(state or ())))]

    replicas = [Words(store), Words(store)]
    changes = (replicas[n % 2].change(A, count) for n in range(160))
    answers = await asyncio.gather(*changes, return_exceptions=True)
    assert sorted(log.version for log in answers if not isinstance(log, OverflowError)) == [*range(1, 151)]
    assert [(await each.read(A)).state for each in replicas] == [tuple(map(str, range(150)))] * 2


async def test_a_repeated_request_adds_nothing_on_any_replica_and_after_a_move_to_the_archive(store):
    logs, request = Words(store), RequestDigest(id="1", body="x")
    await logs.say(A, "one", request)
    await move_idle(logs, math.inf)
    assert (await Words(store).say(A, "one", request)).state == ("one",)
    with pytest.raises(RequestIdReused):
        await logs.say(A, "two", RequestDigest(id="1", body="y"))


async def test_a_cache_follows_a_redis_that_has_lost_a_write(store):
    logs = Words(store)
    await logs.say(A, "one")
    await logs.say(A, "lost")
    await store.call("HDEL", logs.keys.log(A), 2)
    await Words(store).say(A, "two")
    assert (await logs.say(A, "three")).state == ("one", "two", "three")


async def test_a_watch_gives_the_log_then_its_changes_and_heartbeats_between(store):
    assert [each async for each in Words(store).watch(A, 1)] == []
    await Words(store).say(A, "one")
    async with aclosing(Words(store).watch(A, 0.01)) as updates:
        assert [(await anext(updates))[1] for _ in range(2)] == [True, False]
        await Words(store).say(A, "two")
        assert await anext(log.state async for log, is_new in updates if is_new) == ("one", "two")


async def test_an_idle_log_leaves_redis_is_still_read_and_listed_and_comes_back_to_be_changed(store):
    logs = Words(store)
    for log_id in (A, B, C):
        await logs.say(log_id, "ann")
    await move_idle(logs, clock.seconds() + 3600)
    assert len(await logs.ids_in_redis()) == 3
    await move_idle(logs, math.inf)
    assert {key.decode() for key in await store.call("KEYS", "fh:{pads}:*")} == {
        logs.keys.counters,
        logs.keys.evicted,
    }
    assert (await Words(store).say(B, "bo")).state == ("ann", "bo")
    first = await logs.listed("ann", 2)
    assert list(map(id_at, first + await logs.listed("ann", 2, first[-1]))) == [C, B, A]
    await logs.say(C, "-ann")
    assert list(map(id_at, await logs.listed("ann", 2))) == [B, A]
    assert [log.id async for log in logs.all(pytest.fail)] == [A, B, C]


async def test_a_replica_that_read_the_archive_before_another_changed_it_decides_again(store):
    logs, slow = Words(store), Words(store)
    await logs.say(A, "one")
    await move_idle(logs, math.inf)
    stale = await slow.find(A)
    changed = await logs.say(A, "two")
    await move_idle(logs, math.inf)
    assert not await slow._write(stale, changed)


async def test_a_removed_text_leaves_redis_the_archive_and_other_replicas_caches(store):
    logs, other = Words(store), Words(store)
    await logs.say(A, "secret")
    await move_idle(logs, math.inf)
    await other.say(A, "more")
    await logs.say(A, "-secret")
    assert await save_scrubbed(logs)
    assert not await save_scrubbed(logs)
    in_redis, cached = await Words(store).read(A), await other.read(A)
    await store.call("DEL", logs.keys.log(A))
    for log in (in_redis, cached, await Words(store).read(A)):
        assert [event.value for _, event in log.events] == ["gone", "more", "-secret"]


async def test_a_due_log_is_acted_on_until_that_succeeds_and_stays_in_redis_meanwhile(store):
    logs, calls = Words(store), []

    async def act(log):
        calls.append(log.state)
        if len(calls) == 1:
            await store.call("ZADD", logs.keys.due, "XX", 1, A)  # as when the lease has ended
            raise OSError
        if len(calls) == 2:
            await logs.say(A, "rung")

    async def is_done():
        return not await store.call("EXISTS", logs.keys.due)

    await logs.say(A, "ring")
    await move_idle(logs, math.inf)
    assert await logs.ids_in_redis() == [A]
    async with in_background(partial(keep_acting, logs, act)):
        await eventually(is_done)
        assert calls[:3] == [("ring",), ("ring",), ("ring", "rung")]
        calls.append("so far")
        await make_due(store, "pads", A)
        await eventually(is_done)
    assert calls[-1] == ("ring", "rung")


async def test_a_due_time_comes_earlier_when_the_clock_has_been_set_back(store):
    logs, acted, before_the_step = Words(store), asyncio.Event(), clock.now() + 3_600_000

    async def act(log):
        acted.set()

    await logs.say(A, "ring")
    await store.call("ZADD", logs.keys.due, before_the_step, A)
    await store.call("SET", f"{logs.keys.due}:clock", before_the_step)
    async with in_background(partial(keep_acting, logs, act)):
        await eventually(acted.is_set)


async def test_a_redis_that_is_older_than_the_archive_hides_no_log_and_no_event(store):
    logs = Words(store)
    await logs.say(A, "one")
    snapshot = {key: await store.call("DUMP", key) for key in await store.call("KEYS", "fh:{pads}:*")}
    await logs.say(A, "two")
    await logs.say(B, "new")
    await move_idle(logs, math.inf)
    await store.call("DEL", *await store.call("KEYS", "fh:{pads}:*"))
    for key, value in snapshot.items():
        await store.call("RESTORE", key, 0, value)
    await catch_up_with_archive(logs := Words(store))
    assert [log.state async for log in logs.all(pytest.fail)] == [("one", "two"), ("new",)]


async def test_an_act_that_outlasts_its_lease_leaves_the_next_replica_s_lease_alone(store):
    logs = Words(store)
    await logs.say(A, "ring")

    async def act(log):
        await store.call("ZADD", logs.keys.due, 2000, A)

    await due._act_once(logs, act, A, 1000)
    assert float(await store.call("ZSCORE", logs.keys.due, A)) == 2000
