"""The fullest table on the smallest phones, by measuring."""

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from tests.browser.clicks import button, hand, out_of_view, small_phones
from tests.browser.scenes import NAMES, scene
from tests.client.seating import against_a_bot
from tests.support.games import steady

RULES = {"hand_size": 10, "jokers": 3, "pile_before_meld": True, "rounds": 2}
TABLE = ".seats li, .stack, .meld"


def filling(view):
    """Seat 0 gathers 35 cards from the pile, while the others lay 14 melds."""
    if view.seat == 0 and len(view.hand) < 35 and engine.TakePile() in view.legal_moves:
        return engine.TakePile()
    kinds = [engine.Draw, engine.Discard]
    if view.seat != 0 and len(view.melds) < 14 and len(view.hand) > 4:
        kinds.insert(0, engine.Meld)
    return next(move for kind in kinds for move in view.legal_moves if isinstance(move, kind))


@pytest.mark.slow
async def test_eight_seats_fourteen_melds_and_thirty_five_cards_fit_in_play_score_and_replay(
    visit, store, client, tmp_path
):
    def is_full(view):
        return len(view.melds) == 14 and len(view.hand) >= 35

    game = await scene(store, is_full, 8, filling, moves=110, rules=RULES, turn_seconds=300)
    version = game.built.game.version
    page = await visit(game.path, game.tokens[0], has_touch=True, is_mobile=True)
    await expect(hand(page)).to_have_count(len(game.view.hand))
    async for size in small_phones(page):
        await page.screenshot(path=tmp_path / f"table-{size}.png")
        assert await out_of_view(page, f"{TABLE}, .hand button, .own button") == [], size

    await page.set_viewport_size({"width": 320, "height": 480})
    area = page.locator(".meld-area")
    await expect(area).not_to_have_attribute("data-below", "0")
    cue = "(area, side) => getComputedStyle(area, side).content"
    assert f"+{len(await out_of_view(page, '.meld'))}" in (await area.evaluate(cue, "::after")).replace(
        '" "', ""
    )
    await page.screenshot(path=tmp_path / "too-small.png")
    await page.locator(".melds").evaluate("melds => melds.scrollTo(0, melds.scrollHeight)")
    await expect(area).to_have_attribute("data-below", "0")
    assert "▲" in await area.evaluate(cue, "::before")

    def ends_the_round(view):
        return filling(view) if view.seat == 0 else steady(view)

    await game.built.play(choose=ends_the_round, until=lambda game: game.state.round == 2).store(store)
    await expect(page.get_by_role("row", name=NAMES[0])).to_contain_text("Penalty")
    async for size in small_phones(page):
        await page.screenshot(path=tmp_path / f"score-{size}.png")
        needed = "dialog :is(h2, thead th, tr:has(.own-line) td, footer button)"
        assert await out_of_view(page, f"{needed}, dialog .more") == [], size
        await expect(page.locator("dialog .more")).to_be_visible()

    await against_a_bot(client.sign_in(game.tokens[0]))
    strip, title = await page.locator(".strip").bounding_box(), await page.locator("dialog h2").bounding_box()
    assert strip["y"] + strip["height"] <= title["y"] + 2
    await page.locator("dialog .more").tap()
    await expect(page.locator("dialog h2")).not_to_be_in_viewport()
    await page.get_by_role("dialog").evaluate("dialog => dialog.scrollTo(0, dialog.scrollHeight)")
    await expect(page.locator("dialog .more")).to_be_hidden()
    await button(page, "Dismiss the notice").tap()

    await game.built.play().store(store)
    await page.goto(page.url.replace("/game/", "/replay/") + f"/{version}")
    await expect(page.locator(".seats.open li")).to_have_count(8)
    async for size in small_phones(page):
        await page.screenshot(path=tmp_path / f"replay-{size}.png")
        assert await out_of_view(page, f"{TABLE}, .transport button") == [], size
        tops = await page.locator(".transport button").evaluate_all("all => all.map((b) => b.offsetTop)")
        assert len(set(tops)) == 1
    for _ in range(2):
        await button(page, "Next round").press("Enter")
    (winner,) = game.built.game.state.ended.winners
    await expect(page.get_by_role("heading", name=f"{NAMES[winner]} won")).to_be_in_viewport()
    await page.screenshot(path=tmp_path / "winner.png")
