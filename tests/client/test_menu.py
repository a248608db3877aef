"""The menu, as a person at a keyboard has it while others play."""

import asyncio
import io
import re
from contextlib import asynccontextmanager

import pytest
from rich.console import Console

from femhundre_client import Role
from femhundre_client.terminal.options import PlayOptions
from femhundre_client.terminal.session import Login, play
from femhundre_client.terminal.tokens import TokenFile
from femhundre_log.wire.codec import encode_rules
from tests.browser.scenes import scene
from tests.client.seating import SHORT
from tests.client.test_prompt import Typist
from tests.support import operating
from tests.support.waiting import eventually


class MenuTypist(Typist):
    def __init__(self):
        super().__init__()
        self.console.width = 300

    @property
    def printed(self):
        return self.console.file.getvalue()

    async def scene_shows(self, words):
        def is_shown():
            (console := Console(file=io.StringIO(), width=300)).print(self.scene.render())
            return words in console.file.getvalue()

        await eventually(is_shown)


@pytest.fixture
def menu_of(server, tmp_path):
    @asynccontextmanager
    async def run(token):
        screen, login = MenuTypist(), Login(TokenFile(tmp_path / "tokens.json", "here:1"), None, token)
        running = asyncio.create_task(play(server, login, None, PlayOptions(rules=SHORT), screen))
        await asyncio.sleep(0)
        if running.done() or not token:
            await running
        await eventually(lambda: any(tmp_path.glob("*.inbox")))
        yield screen
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)

    return run


async def test_the_menu_tells_of_a_turn_with_a_way_there_and_later_of_what_was_missed(server, store, menu_of):
    game = await scene(store, lambda view: view.turns == 0)
    ase, bjorn = map(server.sign_in, game.tokens)
    await operating.set_role(store, game.built.game.setup.seats[0].player_id, Role.ROLE_ADMIN)
    bjorn_id = (await bjorn.player()).player_id
    async with menu_of(bjorn.token) as screen:
        for move in ("draw", f"discard {game.view.hand[0]}"):
            await ase.game(game.game_id).move(move)
        await screen.shows("It is your turn against Åse.")
        await screen.scene_shows("your turn in 1 game")
        screen.type(re.search(r"Type (resume \w+)", screen.printed)[1])
        await screen.shows("Åse discarded")
        screen.type("quit", "bots 1")
        await screen.scene_shows("Askeladden")
        assert screen.printed.count("●") == 1
    await ase.admin.rename(bjorn_id, "Polite")
    await ase.admin.abandon(game.game_id)
    async with menu_of(bjorn.token) as screen:
        await screen.shows("The organiser has changed your name to Polite.")
        await screen.shows("Your game with Åse has ended. The game was abandoned by an operator")
        await ase.admin.ban(bjorn_id)
        await screen.shows("You are banned.")
        await ase.admin.lift_ban(bjorn_id)
        await screen.shows("The ban is lifted.")
        await operating.erase(store, bjorn_id)
        await screen.shows("has been erased")
    with pytest.raises(ValueError, match="has been erased"):
        async with menu_of(None):
            pass


async def test_the_menu_tells_of_an_offered_rematch_and_of_a_bot_in_the_seat(server, store, menu_of):
    ended = await scene(store, lambda view: view.over, moves=None, rules=encode_rules(SHORT))
    ase, bjorn = map(server.sign_in, ended.tokens)
    async with menu_of(ase.token) as screen:
        offered = await bjorn.game(ended.game_id).rematch()
        await screen.shows("Bjørn wants a rematch")
        screen.type(re.search(r"Type (accept \w+)", screen.printed)[1])
        await screen.shows("dealt")
        screen.type("quit")
        await screen.scene_shows("challenge [NAME]")
        game = await ase.tables.wait_for_game(offered.table_id)
        await game.hand_seat_to_bot((await game.view()).seat)
        await screen.shows(f"A bot has your seat against Bjørn. Type resume {game.id[:6]}.")


async def test_the_menu_challenges_answers_and_blocks(server, menu_of):
    me, kari, namesake = [await server.sign_up(name) for name in ("Åse", "Kari", "kari")]
    my_id, kari_id = (await me.player()).player_id, (await kari.player()).player_id
    async with menu_of(me.token) as screen:
        screen.type("challenge Kari", f"challenge Kari #{kari_id[:6]}")
        await screen.shows("name one of: ")
        await screen.scene_shows("has yet to accept")
        screen.type("quit")
        await screen.scene_shows("challenge [NAME]")
        (table,) = [table async for table in kari.tables.list(mine=True)]
        assert table.rules.target == SHORT.target
        await kari.tables.join(table.table_id)
        await screen.shows("Your game with Kari has begun. Type resume ")

        for is_waiting, words in [
            (True, "kari declined the challenge."),
            (False, "kari declined your challenge."),
        ]:
            screen.type(f"challenge #{(await namesake.player()).player_id}")
            await screen.scene_shows("has yet to accept")
            if not is_waiting:
                screen.type("quit")
                await screen.scene_shows("challenge [NAME]")
            (table,) = [table async for table in namesake.tables.list(mine=True)]
            await namesake.tables.leave(table.table_id)
            await screen.shows(words)
            await screen.scene_shows("challenge [NAME]")
        assert (screen.printed.count("kari declined"), screen.printed.count("Type start")) == (2, 0)

        await namesake.challenges.send(my_id)
        await screen.shows("Type accept kari, or decline kari.")
        await screen.scene_shows("kari challenges you")
        screen.type("decline kari")
        await screen.shows("You have declined")
        await namesake.challenges.send(my_id)
        screen.type("block kari", "block")
        await screen.shows("You have blocked: kari #")
        assert not [table async for table in me.tables.list(mine=True)]
        screen.type("unblock kari")
        await screen.shows("may challenge you again")
        await namesake.challenges.send(my_id)
        screen.type("accept")
        await screen.shows("dealt")
        assert "Your game with kari has begun" not in screen.printed
