"""A slow game in the page: its table waits, and opening it tells what was missed."""

import pytest
from playwright.async_api import expect

from femhundre.v1.talk_pb2 import PHRASE_YOUR_TURN
from tests.browser.clicks import button, out_of_view

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}


async def test_a_host_closes_the_tab_and_finds_the_game_begun(visit, client):
    ase, bjorn = await client.sign_up("Åse"), await client.sign_up("Bjørn")
    page = await visit("/new", ase.token, **PHONE)
    await page.get_by_label("Seats").select_option("2")
    await page.get_by_label("Clock").select_option(label="14 days a turn")
    await button(page, "Open the table").tap()
    await expect(page.get_by_text("You can close this page")).to_be_visible()
    code = await page.locator("strong.code").inner_text()
    await page.close()

    await bjorn.tables.join(code=code)
    page = await visit("/", ase.token, **PHONE)
    await expect(page.locator(".mine")).to_contain_text("14 days left")
    await page.locator(".mine").get_by_role("link").tap()
    await expect(page.get_by_role("timer").first).to_have_text("14d")
    await expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize(
    ("locale", "title", "left", "on"),
    [
        ("en-GB", "Since your last turn", "2 days 19 hours left", "To the table"),
        ("nb-NO", "Siden din forrige tur", "2 døgn 19 timer igjen", "Til bordet"),
    ],
)
async def test_opening_it_tells_every_turn_since_ones_own_with_a_rounds_score(
    visit, client, deal, locale, title, left, on
):
    def five_hours_ago(game):
        at = game.begun_ago(5 * 3600 + 1).game.time.ToMilliseconds()
        return game.play(until=lambda game: game.state.round == 2, at=at)

    table = await deal(5, turn_seconds=3 * 24 * 3600 - 60, then=five_hours_ago)
    last = (await table.logs.read(table.game_id))[-1]
    went_out = next(event.round_ended.seat for event in last.events if event.HasField("round_ended"))
    await client.sign_in(table.tokens[went_out]).game(table.game_id).say(PHRASE_YOUR_TURN)
    page = await visit(f"/game/{table.game_id}", table.tokens[(went_out + 1) % 5], locale=locale, **PHONE)

    recap = page.get_by_role("dialog", name=title)
    others = [f"Player {(went_out + step) % 5}" for step in range(2, 6)]
    await expect(recap.locator(".recap > p:has(~ h3) bdi")).to_have_text(others)
    await expect(recap.get_by_role("table")).to_have_count(1)
    assert not await out_of_view(page, "dialog footer button")
    await button(page, on).tap()
    await expect(page.get_by_role("timer").first).to_have_accessible_name(left)
    await expect(page.get_by_text(left)).to_be_visible()
    await expect(page.locator("button.talk.unread")).to_be_visible()
