"""The page says what leaving will do, and lets the last player claim the win."""

import re
from time import time

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from femhundre.v1.projection_pb2 import Tally
from femhundre_services.scoring.ratings.tallies import Tallies
from tests.browser.clicks import button
from tests.browser.scenes import hoarder, scene
from tests.support.games import add_player

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}


async def resign(page, promise):
    await button(page, "Menu").tap()
    await button(page, "Resign").tap()
    await expect(question := page.get_by_role("dialog", name="Resign")).to_contain_text(promise)
    await button(question, "Resign").tap()


@pytest.mark.slow
async def test_the_last_player_claims_the_win(visit, store):
    game = await scene(store, lambda view: view.turns == 0)
    ase, bjorn = [await visit(game.path, token, **PHONE) for token in game.tokens]
    await expect(button(ase, "Menu")).to_be_visible()
    await expect(button(ase, "Claim the win")).to_have_count(0)
    await resign(bjorn, "the player who is left may claim the win")
    await expect(button(ase, "Claim the win")).to_be_visible()
    await button(ase, "Menu").tap()
    await button(ase, "Let a bot play for me").tap()
    await expect(ase.get_by_role("dialog", name="Let a bot play for me")).to_contain_text(
        "the game is paused"
    )
    await button(ase, "Cancel").tap()
    await button(ase, "Claim the win").tap()
    await button(ase.get_by_role("dialog", name="Claim the win"), "Claim the win").tap()
    for page in (ase, bjorn):
        await expect(page.get_by_text("the win was claimed")).to_be_visible()


@pytest.mark.slow
async def test_a_rated_game_is_called_off_as_promised(visit, store):
    game = await scene(store, lambda view: view.turns == 0, rated=True, turn_seconds=300)
    page = await visit(game.path, game.tokens[0], **PHONE)
    await resign(page, "called off and rates nobody")
    await expect(page.get_by_role("dialog", name="Called off")).to_be_visible()


@pytest.mark.slow
async def test_a_repeated_leaver_is_told_why_the_queue_waits_in_both_languages(visit, store):
    leaver, token = await add_player(store)
    tally = Tally(walkouts=[int(time())] * 3)
    await store.call("HSET", Tallies(store).keys[0], leaver.player_id, tally.SerializeToString())
    page = await visit("/", token, **PHONE)
    await button(page, "Find a match").tap()
    queue = page.locator(".queue")
    await expect(queue).to_contain_text(re.compile(r"You have left 3 matched games.* starts in [345]:\d\d"))
    await expect(queue).not_to_contain_text("Bots fill in")
    await button(page, "Norsk").tap()
    await expect(queue).to_contain_text(re.compile(r"Du har forlatt 3 spill.* starter om [345]:\d\d"))


@pytest.mark.slow
async def test_the_duty_for_the_pile_follows_the_house_rule(visit, store):
    def takes_the_pile(view):
        return engine.TakePile() if engine.TakePile() in view.legal_moves else hoarder(view)

    game = await scene(
        store, lambda view: view.must_meld, choose=takes_the_pile, rules={"meld_from_pile": True}
    )
    page = await visit(game.path, game.tokens[0], **PHONE)
    await expect(page.get_by_text("Lay a new meld with a card from the pile")).to_be_visible()
