"""The prompt of a game, as a person at a keyboard has it."""

import asyncio
import io
from contextlib import asynccontextmanager

import pytest
from rich.console import Console

import femhundre_engine as engine
from femhundre_client.terminal.game_prompt import GamePrompt
from femhundre_client.terminal.screen import Screen
from tests.browser.scenes import hoarder, scene
from tests.support.waiting import eventually


class Typist(Screen):
    interactive = True

    def __init__(self):
        super().__init__(Console(file=io.StringIO(), force_terminal=True, _environ={"TERM": "xterm"}))
        self.lines = asyncio.Queue()

    async def read(self, wanted=None):
        return await self.lines.get()

    def refresh(self):
        pass

    def type(self, *lines):
        for line in lines:
            self.lines.put_nowait(line)

    async def shows(self, words):
        await eventually(lambda: words in self.console.file.getvalue())


@asynccontextmanager
async def prompt_for(game):
    screen = Typist()
    running = asyncio.create_task(GamePrompt(game, screen).run())
    await screen.shows("dealt")
    yield screen
    screen.type("quit")
    await running


async def test_a_discard_that_costs_the_penalty_waits_for_a_yes(server, store):
    table = await scene(
        store, lambda view: view.pile_count > 1 and engine.TakePile() in view.legal_moves, 2, hoarder
    )
    game = server.sign_in(table.tokens[0]).game(table.game_id)
    async with prompt_for(game) as screen:
        screen.type("take-pile", f"d {table.view.hand[0]}", "sort", "yes")
        await screen.shows("costs 50 points")
        await screen.shows("nothing to say yes to")
        assert (await game.view()).must_meld
        screen.type(f"d {table.view.hand[0]}", "yes")
    assert (await game.view()).seats[0].penalties == 50


async def test_a_yes_counts_after_a_hint_that_was_recorded(server, store):
    table = await scene(
        store, lambda view: view.pile_count > 1 and engine.TakePile() in view.legal_moves, 2, hoarder
    )
    game = server.sign_in(table.tokens[0]).game(table.game_id)
    await game.move(engine.TakePile())
    async with prompt_for(game) as screen:
        screen.type("hint", f"d {table.view.hand[0]}", "yes")
    assert "nothing to say yes to" not in screen.console.file.getvalue()
    assert (await game.view()).seats[0].penalties == 50


@pytest.mark.parametrize(("typed", "rings"), [("sort", 1), ("bell", 0)])
async def test_the_bell_rings_when_the_turn_comes_unless_it_is_turned_off(server, store, typed, rings):
    table = await scene(store, lambda view: view.turns == 0)
    first, second = [server.sign_in(token).game(table.game_id) for token in table.tokens]
    async with prompt_for(second) as screen:
        screen.type(typed, "rules")
        await screen.shows("500")
        await first.move(engine.Draw())
        await first.move(engine.Discard(table.view.hand[0]))
        await screen.shows("discarded")
        screen.type("draw")
        await screen.shows("Bjørn drew")
    assert screen.console.file.getvalue().count("\a") == rings
