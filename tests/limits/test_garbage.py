"""A server collects only new objects, so whatever lasts long must be freed without the collector."""

import asyncio
import gc
import weakref

import pytest

from femhundre_services.game.watch.watcher import Watcher
from femhundre_services.gateway import serving
from femhundre_services.gateway.connections import _Http
from femhundre_services.gateway.socket import Socket
from femhundre_services.gateway.socket_frames import Upgrade
from femhundre_services.runtime.garbage import OldGarbage, start_collecting
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.settings import Settings
from tests.support.sockets import socket_to
from tests.support.tables import until_caught_up
from tests.support.waiting import eventually

MB = 10**6


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("is_relayed", [False, True], ids=["direct", "relayed"])
async def test_a_player_who_leaves_is_freed_at_once(stack, deal, connect, no_collector, is_relayed):
    def held():
        return [
            each
            for each in gc.get_objects()
            if issubclass(type(each), (Call, Watcher, Socket, Upgrade, _Http))
        ]

    table, before = await deal(), held()
    async with serving(Settings(web_port=0), stack.target, None if is_relayed else stack.methods) as port:
        async with socket_to(port) as socket:
            play = await socket.open(
                "GameService/Play", {"watch": {"gameId": table.game_id}}, table.tokens[0]
            )
            await play.until("caughtUp")
            await (await socket.open("LobbyService/WatchInbox", {}, table.tokens[0])).until("inbox")
            await until_caught_up(watch := table.watch(await connect(stack)))
            kept = weakref.WeakSet(each for each in held() if each not in before)
            assert {Watcher, Socket, Upgrade} < set(map(type, kept))
            assert _Http not in map(type, kept)
            gc.collect(1)  # as the server does while they are connected
        watch.cancel()
        await eventually(lambda: not kept)


async def test_streams_that_end_with_an_error_are_freed_at_once(stack, deal, connect, no_collector):
    def calls():
        return [each for each in gc.get_objects() if issubclass(type(each), Call) and each.is_stream]

    table, before = await deal(), calls()
    player = (await connect(stack)).with_token(token := table.tokens[0])
    async with serving(Settings(web_port=0), stack.target, stack.methods) as port, socket_to(port) as socket:
        watch = {"gameId": table.game_id}
        await (await socket.open("GameService/Play", {"watch": watch}, token)).until("caughtUp")
        await anext(await socket.open("ScoringService/WatchScoreboard", watch, token))
        await anext(await socket.open("LobbyService/WatchInbox", {}, token))
        kept = weakref.WeakSet(each for each in calls() if each not in before)
        assert len(kept) == 3
        await player.ReplaceToken(token="a" * 40)
        await eventually(lambda: not kept)


async def test_new_garbage_is_collected_unasked_and_old_objects_are_not_visited(monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    monkeypatch.setattr(gc, "freeze", lambda: None)
    thresholds = gc.get_threshold()
    try:
        start_collecting()
        old, new = Cycle(), weakref.ref(Cycle())
        await eventually(lambda: new() is None)
        old = weakref.ref(old)
        for _ in range(20):
            _burst = [[] for _ in range(30_000)]
            await asyncio.sleep(0)
        assert old() is not None
    finally:
        gc.set_threshold(*thresholds)


def test_old_garbage_is_looked_for_when_few_are_connected_or_memory_has_doubled_with_no_cause():
    old = OldGarbage(100 * MB)
    assert old.is_due(100 * MB, tasks=80)
    evening = [(200, 10_000), (500, 40_000), (500, 20_000), (500, 2_000)]
    assert not any(old.is_due(memory * MB, tasks) for memory, tasks in evening)
    assert [old.is_due(memory * MB, 40_000) for memory in (1400, 1500, 1550)] == [False, True, False]
