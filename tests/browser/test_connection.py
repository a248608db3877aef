"""Following a game when the connection is lost, scarce, or comes back to another history."""

import re

import pytest
from playwright.async_api import expect
from redis.asyncio import Redis

import femhundre_engine as engine
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre_services.store.opening import open_store
from tests.browser.clicks import button, click_move, hand, reach
from tests.browser.scenes import scene, steady
from tests.support.games import played, setup_of, store_game

pytestmark = pytest.mark.slow


async def test_a_move_made_with_no_connection_is_played_once_it_is_back(visit, store):
    game = await scene(store, lambda view: view.turns == 0, rated=True, origin=ORIGIN_MATCH, turn_seconds=300)
    page = await visit(game.path, game.tokens[0])
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^[23]\d\d$"))
    await expect(button(page, "Hint")).to_have_count(0)
    await page.context.set_offline(True)
    await click_move(page, steady(game.view))
    await expect(page.get_by_text("Reconnecting")).to_be_visible()
    await page.context.set_offline(False)
    await expect(hand(page)).to_have_count(8)
    await expect(page.get_by_text("Reconnecting")).to_be_hidden()


async def test_after_a_restore_the_table_starts_over_from_the_servers_history(visit, store, site, redis_url):
    setup = setup_of(2)
    commits = played(setup, moves=10)
    await store_game(store, commits)
    page = await visit(f"/watch/{setup.game_id}")
    await reach(page, commits[-1].version)

    await site.stop()
    async with Redis.from_url(redis_url) as redis:
        await redis.flushall()
    async with open_store(redis_url, timeout=10) as restored:
        await store_game(restored, commits[:4])
    await site.start()
    await reach(page, commits[3].version)


@pytest.mark.timeout(300)
async def test_eight_tabs_in_one_browser_all_follow_their_game(visit, store, site, client):
    game = await scene(store, lambda view: view.turns == 0)
    tabs = [await visit(game.path, game.tokens[0])]
    for _ in range(7):
        tabs.append(await tabs[0].context.new_page())
        await tabs[-1].goto(f"{site.url}/#{game.path}")
    for tab in tabs:
        await expect(hand(tab)).to_have_count(7)
        assert await tab.evaluate("document.visibilityState") == "visible"

    await click_move(tabs[-1], engine.Draw())
    for tab in tabs:
        await expect(hand(tab)).to_have_count(8)
    await client.sign_in(game.tokens[0]).game(game.game_id).move(f"discard {game.view.hand[0]}")
    for tab in tabs:
        await expect(tab.get_by_text("Bjørn is playing")).to_be_visible()
