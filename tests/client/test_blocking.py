"""The blocking client. Each script has a process of its own, since gRPC wants one event loop in a process."""

import inspect
import signal
import sys
import textwrap
from collections.abc import AsyncGenerator
from typing import Self, get_origin

import pytest

import femhundre_client as aio
from femhundre_client import blocking
from femhundre_client.blocking import classes
from tests.client.seating import run, running
from tests.client.test_manual import blocks

START = """
import asyncio, sys
from femhundre_client import ErrorReason, FemhundreError
from femhundre_client.blocking import Client, play_bot
from femhundre_engine import BOTS, Rules
me = Client(sys.argv[1]).sign_up("Åse")
"""


def script(source, stack):
    return sys.executable, "-u", "-c", START + textwrap.dedent(source), stack.target


def adapter_for(method):
    result = method.__annotations__["return"]
    if get_origin(result) is AsyncGenerator:
        return classes.stream
    if inspect.iscoroutinefunction(method):
        return {aio.Game: classes.call_for_game, Self: classes.call_for_client}.get(result, classes.call)
    return None


def arguments(method):
    return [(each.name, each.kind, each.default) for each in inspect.signature(method).parameters.values()]


@pytest.mark.parametrize("name", ["Admin", "Client", "Game", "Seat", "Tables"])
def test_every_async_method_has_its_blocking_twin(name):
    twins = vars(getattr(blocking, name))
    for key, method in vars(getattr(aio, name)).items():
        if key.startswith("_"):
            continue
        adapter = inspect.isfunction(method) and adapter_for(method)
        line = f"{key} = {adapter.__name__}(aio.{name}.{key})" if adapter else key
        advice = f"add `{line}` to {name} in femhundre_client/blocking/classes.py"
        assert key in twins, advice
        if adapter:
            assert (twins[key].__code__, twins[key].__wrapped__) == (adapter(method).__code__, method), advice
        elif inspect.isfunction(method):
            assert arguments(twins[key]) == arguments(method)


def test_both_clients_are_made_with_the_same_arguments():
    """But for a channel, which belongs to the event loop of whoever made it."""
    assert arguments(blocking.Client) == [each for each in arguments(aio.Client) if each[0] != "channel"]


@pytest.mark.slow
async def test_the_manuals_example_runs_inside_a_running_event_loop_as_in_a_notebook(stack):
    cell = blocks("python/blocking.md", "python").replace("127.0.0.1:50051", stack.target)
    notebook = f"import asyncio\nasync def cell(): exec({cell!r}, {{}})\nasyncio.run(cell())"
    status, out, err = await run(sys.executable, "-c", notebook)
    assert (status, err) == (0, "")
    assert "ALREADY_DRAWN" in out
    assert "Totals: [" in out


async def test_ctrl_c_interrupts_a_call_or_a_stream_and_the_client_works_on(stack):
    source = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            me.find_match(on_waiting=lambda waiting: print("waiting"))
        except KeyboardInterrupt:
            print(me.player().name)
        table = me.tables.create(seats=2)
        changes = me.tables.watch(table.table_id)
        next(changes)
        try:
            print("watching")
            next(changes)
        except KeyboardInterrupt:
            print([each.table_id for each in me.tables.list(mine=True)] == [table.table_id])
    """
    async with running(*script(source, stack)) as process:
        assert await process.stdout.readline() == b"waiting\n"
        process.send_signal(signal.SIGINT)
        assert (await process.stdout.readuntil(b"watching\n")).decode().endswith("Åse\nwatching\n")
        process.send_signal(signal.SIGINT)
        assert await process.communicate() == (b"True\n", b"")


async def test_dropped_iterators_close_their_streams_and_an_open_one_does_not_hold_up_the_exit(stack):
    source = """
        game = me.game(me.tables.create(bots=["easy"], start=True).game_id)
        for _ in range(60):
            next(game.watch())
        left_open = game.watch()
        next(left_open)
        with game.play() as seat:
            view = next(news.view for news in seat if news.view and news.view.legal_moves)
            print(seat.move("draw") > view.cursor.version)
    """
    assert await run(*script(source, stack)) == (0, "True\n", "")


async def test_a_callback_that_calls_the_client_is_told_so_and_does_not_hang(stack):
    status, _, err = await run(*script("me.find_match(on_waiting=lambda waiting: me.player())", stack))
    assert status == 1
    assert "cannot call the blocking client" in err
