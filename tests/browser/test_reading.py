"""What the page tells a player: their turn, the scores, a replay and the rules."""

import re

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from tests.browser.clicks import button, hand
from tests.browser.scenes import scene
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 640}
LONG_NAME = "Kristoffersenhaugenbakkestuen"
HIDE_AND_LISTEN = """() => {
  Object.defineProperty(document, "hidden", { get: () => true });
  const { start } = OscillatorNode.prototype;
  window.notes = 0;
  OscillatorNode.prototype.start = function (when) { notes++; start.call(this, when); };
}"""
LINES_OF_WORD = """word => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), lines = [];
  for (let text; (text = texts.nextNode()); ) {
    const at = text.data.indexOf(word), range = new Range();
    if (at < 0) continue;
    range.setStart(text, at);
    range.setEnd(text, at + word.length);
    lines.push(new Set([...range.getClientRects()].map(({ top }) => top)).size);
  }
  return lines;
}"""


async def pass_turn(seat):
    await seat.move(engine.Draw())
    await seat.move(engine.Discard((await seat.view()).hand[0]))


async def test_a_hidden_tab_tells_of_the_turn_with_a_sound_that_can_be_turned_off(visit, store, client):
    game = await scene(store, lambda view: view.turns == 0)
    own, other = [client.sign_in(token).game(game.game_id) for token in game.tokens]
    page = await visit(game.path, game.tokens[0])
    await hand(page).first.click()
    await page.evaluate(HIDE_AND_LISTEN)

    async def notes_after_a_lap():
        await pass_turn(own)
        await expect(page).to_have_title("Round 1 · Fem hundre")
        await pass_turn(other)
        await expect(page).to_have_title("● Your turn · Fem hundre")
        return await page.evaluate("notes")

    assert await notes_after_a_lap() == 2
    await button(page, "Menu").click()
    await page.get_by_label("Play a sound").uncheck()
    assert await notes_after_a_lap() == 2


async def test_open_scores_keep_up_with_the_game(visit, store, client):
    def goes_out(view):
        return len(view.hand) == 1 and view.drawn and view.round == 1

    game = await scene(store, goes_out, seats=3)
    page = await visit(game.path, game.tokens[1])
    await button(page, "Scores").click()
    scores = page.get_by_role("dialog", name="Scores")
    await expect(scores.locator(".ranking b")).to_have_text(["0", "0", "0"])
    seat = client.sign_in(game.tokens[0]).game(game.game_id)
    await seat.move(engine.Discard(game.view.hand[0]))
    await button(page, "Next round").click()
    totals = sorted((each.total for each in (await seat.view()).seats), reverse=True)
    await expect(scores.locator(".ranking b")).to_have_text(
        [str(total).replace("-", "−") for total in totals]
    )
    await seat.resign()
    await expect(scores).to_contain_text("Resigned")


async def test_a_long_name_stays_whole_and_a_replays_link_keeps_its_place(
    visit, store, monkeypatch, tmp_path
):
    monkeypatch.setattr("tests.browser.scenes.NAMES", (LONG_NAME, "Anne Margrethe Solbakken"))
    game = await scene(store, lambda view: view.over and view.round > 1, moves=None, rules={"target": 200})
    page = await visit(game.path, game.tokens[1], viewport=PHONE)
    await expect(page.locator(".chart")).to_be_visible()
    await page.screenshot(path=tmp_path / "result.png")
    for word in (LONG_NAME, "Margrethe"):
        assert max(await page.evaluate(LINES_OF_WORD, word)) == 1

    await page.get_by_role("link", name="Replay").click()
    await page.get_by_label("Go to round").select_option(label="Round 2")
    await expect(page.get_by_role("log")).to_contain_text("dealt round 2")
    await page.wait_for_url(re.compile(r"/replay/\w+/\d+$"))
    dealt, step = page.url, int(await page.get_by_role("slider").input_value())
    await button(page, "Next move").dblclick()
    await expect(page.get_by_text(f"Step {step + 3} of")).to_be_visible()
    await page.screenshot(path=tmp_path / "replay.png")
    friend = await visit(dealt)
    await expect(friend.get_by_text(f"Step {step + 1} of")).to_be_visible()
    await expect(friend.get_by_role("log")).to_contain_text("dealt round 2")


async def test_the_leaderboard_shows_your_own_place(visit, store, client, tmp_path):
    game = await scene(store, lambda view: view.over, moves=None, rules={"target": 50}, rated=True)
    loser = game.tokens[game.view.totals.index(min(game.view.totals))]

    async def is_rated():
        return (await client.sign_in(loser).stats()).rank

    await eventually(is_rated)
    await client.sign_in(loser).mark_as_bot()
    page = await visit("/leaderboard", loser, viewport=PHONE)
    await expect(page.get_by_role("row").filter(has_text="Provisional")).to_have_count(2)
    await expect(page.get_by_role("row").filter(has_text="(bot)")).to_contain_text("2. ")
    await expect(page.get_by_text("You are number 2.")).to_be_visible()
    await expect(page.get_by_role("heading", name="What a rating means")).to_be_visible()
    await page.screenshot(path=tmp_path / "leaderboard.png", full_page=True)


async def test_the_rules_show_melds_and_a_scored_round_as_cards(visit, tmp_path):
    page = await visit("/rules", viewport=PHONE)
    await expect(page.get_by_role("figure", name="A set").locator(".card")).to_have_count(3)
    await expect(page.get_by_role("list", name="Kari").locator("b")).to_have_text(["+110", "+60", "+50"])
    await expect(page.get_by_role("list", name="Ola").locator("b")).to_have_text(["−5", "+15", "+10", "−30"])
    await page.screenshot(path=tmp_path / "rules.png", full_page=True)
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
