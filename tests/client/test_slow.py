"""Slow games in the terminal."""

import asyncio

import pytest

from femhundre_client.terminal.clocks import time_in_words, turn_seconds
from femhundre_client.terminal.inbox import Inbox
from femhundre_client.terminal.menu import Menu
from femhundre_client.terminal.options import PlayOptions
from femhundre_client.terminal.rematch import offer_rematch
from femhundre_client.terminal.text import rules_line
from femhundre_engine import Rules
from femhundre_log.wire.public import view_of
from tests.client.test_prompt import Typist, prompt_for
from tests.client.test_terminal import drawn
from tests.support.games import GameBuilder
from tests.support.waiting import eventually

DAY = 24 * 3600


def test_a_turns_time_is_typed_in_seconds_or_with_a_unit():
    typed = ("0", "90", "5m", "2 hours", "1 day", "14D")
    assert list(map(turn_seconds, typed)) == [0, 90, 300, 7200, DAY, 14 * DAY]
    for wrong in ("15d", "3w", "1.5d", "-1", "d", "٣d"):
        with pytest.raises(ValueError, match="0 to 14d"):
            turn_seconds(wrong)


def test_time_is_shown_in_days_and_hours():
    shown = [time_in_words(seconds) for seconds in (300, 3660, DAY - 1, 3 * DAY - 5, DAY + 1)]
    assert shown == ["300 s", "1 hour 1 minute", "1 day", "3 days", "1 day 1 hour"]
    game = GameBuilder(turn_seconds=3 * DAY).game
    assert "3 days a turn" in rules_line(game.setup)
    assert "(2 days 19 hours)" in drawn(view_of(game, 0), now=game.time.seconds + 5 * 3600 + 1)


async def test_the_command_line_takes_days(stack, server, femhundre):
    me = await server.sign_up("Åse")
    words = ("play", "--server", stack.target, "--token", me.token, "--table", "2", "--clock", "3d")
    await femhundre(*words, input="")
    assert [table.turn_seconds async for table in me.tables.list(mine=True)] == [3 * DAY]


async def test_a_host_quits_and_finds_the_game_begun(server, tmp_path):
    ase, bjorn, screen = await server.sign_up("Åse"), await server.sign_up("Bjørn"), Typist()
    menu = Menu(ase, Inbox(ase, await ase.player(), screen, tmp_path / "inbox"), PlayOptions(Rules()), screen)
    screen.type("clock 2 days", "quit")
    await menu.run_command("table 2")
    (table,) = [table async for table in ase.tables.list(mine=True)]
    await bjorn.tables.join(code=table.code)
    assert [each async for each in bjorn.tables.watch(table.table_id)][-1].game_id
    running = asyncio.create_task(menu.run())

    def listed():
        with screen.console.capture() as shown:
            screen.console.print(screen.scene.render())
        return "(2 days left)" in shown.get()

    await eventually(listed)
    screen.type("quit")
    await running


@pytest.mark.parametrize(("typed", "is_invited"), [("quit", True), ("decline", False)])
async def test_quit_leaves_the_offer_of_a_rematch_open(server, deal, typed, is_invited):
    table = await deal(turn_seconds=DAY, then=lambda game: game.abandon())
    (asker, other), screen = map(server.sign_in, table.tokens), Typist()
    await asker.game(table.game_id).rematch()
    screen.type(typed)
    await offer_rematch(other.game(table.game_id), screen)
    assert bool([each async for each in other.tables.list(mine=True)]) == is_invited


@pytest.mark.parametrize("seconds", [DAY, 600])
async def test_opening_shows_what_followed_the_last_turn_also_in_the_round_before(server, deal, seconds):
    table = await deal(turn_seconds=seconds, then=lambda game: game.play(until=lambda g: g.state.round == 2))
    last = (await table.logs.read(table.game_id))[-1]
    went_out = next(event.round_ended.seat for event in last.events if event.HasField("round_ended"))
    async with prompt_for(server.sign_in(table.tokens[1 - went_out]).game(table.game_id)) as screen:
        before, mark, after = screen.console.file.getvalue().partition("Since your last turn")
    assert bool(mark) == (seconds == DAY)
    assert f"Player {went_out} went out" not in before
    assert (f"Player {went_out} went out" in after) == bool(mark)
    assert f"Player {1 - went_out} discarded" not in before + after
