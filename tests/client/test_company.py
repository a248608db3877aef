"""Absence and table talk, in the Python client and the terminal."""

import asyncio
import io
from contextlib import aclosing

import pytest
from rich.console import Console

from femhundre.v1.view_pb2 import CONTROL_STAND_IN
from femhundre_client import Client, Phrase
from femhundre_client.terminal.game_prompt import GamePrompt
from femhundre_client.terminal.screen import Screen
from femhundre_log.table import schedule
from tests.support.waiting import eventually


class Typist(Screen):
    """A screen that the test types at."""

    interactive = True

    def __init__(self):
        super().__init__(Console(file=io.StringIO(), width=200))
        self.lines = asyncio.Queue()

    async def read(self, wanted=None):
        return await self.lines.get()

    def refresh(self):
        self.console.print(self.scene.render())

    def shows(self, words):
        return words in self.console.file.getvalue()

    async def type(self, line, *, until):
        self.lines.put_nowait(line)
        await eventually(lambda: self.shows(until))


@pytest.fixture
async def server(host):
    async with Client((await host("game", away_after=1)).target) as client:
        yield client


async def test_a_watch_reports_absence_and_talk(server, deal):
    table = await deal(2)
    absent, present = (server.sign_in(token).game(table.game_id) for token in table.tokens)
    async with asyncio.timeout(30), aclosing(present.watch(company=True)) as watch:
        while (await anext(watch)).away_seats != (0,):
            pass
        said = await absent.say(Phrase.PHRASE_BACK_SOON)
        heard = []
        while (news := await anext(watch)).away_seats or not (heard or news.remarks):
            heard += news.remarks
        assert [*heard, *news.remarks] == [said]


async def test_the_terminal_offers_a_bot_for_an_overdue_turn_and_says_when_the_win_can_be_claimed(
    server, deal, monkeypatch
):
    monkeypatch.setattr(schedule, "OVERDUE_AFTER", 1000)
    table = await deal(2)
    turn = await table.turn()
    idle, waiting = (server.sign_in(table.tokens[seat]).game(table.game_id) for seat in (turn, 1 - turn))
    screen = Typist()
    async with idle.play():
        prompt = asyncio.create_task(GamePrompt(waiting, screen).run())
        await eventually(
            lambda: screen.shows(f"has taken over five minutes. Type away {turn + 1} to let a bot")
        )
    await screen.type(f"away {turn + 1}", until="If nobody comes back, you can claim the win in 2")
    await screen.type("claim", until="counts as having left only 24 hours after")
    screen.lines.put_nowait("quit")
    await prompt


async def test_the_terminal_offers_a_bot_for_an_away_player_and_talks(server, deal):
    table = await deal(2, private=True)
    turn = await table.turn()
    absent, present = (server.sign_in(table.tokens[seat]).game(table.game_id) for seat in (turn, 1 - turn))
    screen = Typist()
    prompt = asyncio.create_task(GamePrompt(present, screen).run())
    await eventually(lambda: screen.shows(f"Type away {turn + 1} to let a bot play"))
    await screen.type(f"away {turn + 1}", until="Your turn")
    assert (await present.view()).seats[turn].control == CONTROL_STAND_IN

    await screen.type("say GOOD luck", until="says: Good luck!")
    await screen.type("say  [red]Hei Åse", until="says: [red]Hei Åse")
    assert [each.text or each.phrase for each in await absent.remarks()] == [
        Phrase.PHRASE_GOOD_LUCK,
        "[red]Hei Åse",
    ]

    await screen.type(f"mute {turn + 1}", until="Muted")
    await absent.say("muted words")
    await screen.type("say thanks", until="says: Thanks!")
    await screen.type("unmute", until="Unmuted")
    await absent.say("heard words")
    await eventually(lambda: screen.shows("says: heard words"))
    assert not screen.shows("muted words")
    screen.lines.put_nowait("quit")
    await prompt
