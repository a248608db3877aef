"""Playing by touch on a small phone: nothing moves under a finger, and no slip costs points."""

import cmath
import re
import time
from itertools import cycle, product

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from femhundre.v1.talk_pb2 import Phrase
from tests.browser.clicks import button, hand, hand_names, small_phones
from tests.browser.scenes import hoarder, scene

pytestmark = pytest.mark.slow

PHONES = [{"width": 360, "height": 640}, {"width": 375, "height": 553}]
TOUCH = {"has_touch": True, "is_mobile": True, "viewport": PHONES[0]}
CONTROLS = ".hand, .places > div, .tools button, .stack"


def may_take_pile(view, cards=2):
    return view.pile_count >= cards and engine.TakePile() in view.legal_moves


async def boxes(page, selector):
    script = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    return await page.locator(selector).evaluate_all(script)


async def taps(page, *targets):
    """Taps a fifth of a second apart by the events' own clock, however slow the machine is."""
    devtools = await page.context.new_cdp_session(page)
    start = time.time()

    async def tap(nth, box):
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            event = {"type": kind, "touchPoints": points, "timestamp": start + nth / 5}
            await devtools.send("Input.dispatchTouchEvent", event)

    for nth, target in enumerate(targets):
        await tap(nth, await target())


async def double_tap(page, control, done):
    """The second tap comes when the first has had its effect, which `done` waits for."""
    await control.scroll_into_view_if_needed()
    box = await control.bounding_box()

    async def same_place():
        await done()
        return box

    await taps(page, control.bounding_box, same_place)


async def slide(devtools, box, by):
    """A touch in the middle of the box, which slides by the complex number before it lets go."""
    start = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for kind, points in (("Start", [start]), ("Move", [start + by]), ("End", [])):
        touches = [{"x": point.real, "y": point.imag} for point in points]
        await devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


async def slides_are_taps(page, places):
    devtools = await page.context.new_cdp_session(page)
    order, cards, selected = await hand_names(page), await boxes(page, ".hand button"), set()
    slips = [cmath.rect(far, eighth * cmath.pi / 4) for far, eighth in product((5, 11, 20, 30), range(8))]
    for index, by in zip(cycle(places), [*slips, -40j, -70j]):
        await slide(devtools, cards[index], by)
        selected ^= {index}
        script = "all => all.map(card => [card.ariaLabel, card.ariaPressed === 'true'])"
        assert await hand(page).evaluate_all(script) == [
            [name, at in selected] for at, name in enumerate(order)
        ], by
    await slide(devtools, cards[1], cards[3]["x"] - cards[1]["x"])
    assert await hand_names(page) == [order[0], *order[2:4], order[1], *order[4:]]
    await hand(page).first.press("Escape")


async def answer_keeps_clear_of(page, opener, answer):
    """Wherever the opener is pressed, on any small screen."""
    async for _ in small_phones(page):
        box = await opener.bounding_box()
        for y in (box["y"] + 2, box["y"] + box["height"] - 2):
            await page.mouse.click(x := box["x"] + box["width"] / 2, y)
            (yes,) = await boxes(page, f"dialog button:text-is('{answer}')")
            assert max(yes["left"] - x, x - yes["right"], yes["top"] - y, y - yes["bottom"]) >= 32
            assert 0 <= yes["top"] < yes["bottom"] <= page.viewport_size["height"]
            await page.keyboard.press("Escape")


async def test_a_sliding_thumb_taps_its_card_and_no_question_lies_under_it_or_outlasts_the_turn(visit, store):
    def is_wanted(view):
        return may_take_pile(view, 20) and len(view.hand) >= 4

    game = await scene(store, is_wanted, choose=hoarder, turn_seconds=300)
    page = await visit(game.path, game.tokens[0], **TOUCH)
    take_all = button(page, f"Take all {game.view.pile_count}")
    await answer_keeps_clear_of(page, take_all, "Take the pile")
    await slides_are_taps(page, [1, 2, 3])
    await game.built.move("take-pile").store(store)
    await expect(hand(page)).to_have_count(held := len(game.view.hand) + game.view.pile_count)
    await slides_are_taps(page, [held - 1, 2, held - 4])

    await hand(page).first.click()
    discard = page.get_by_role("button", name="and lose 50")
    await answer_keeps_clear_of(page, discard, "Yes, lose 50")
    await discard.click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    await game.built.time_out().store(store)
    await expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize(("phone", "seats"), [(PHONES[0], 8), (PHONES[1], 3)], ids=["360x640", "375x553"])
async def test_nothing_moves_through_a_turn_with_thirty_cards(visit, store, phone, seats, tmp_path):
    game = await scene(store, lambda view: may_take_pile(view, 30 - len(view.hand)), seats, hoarder)
    page = await visit(game.path, game.tokens[0], **TOUCH | {"viewport": phone})
    await expect(button(page, "Draw a card")).to_be_visible()
    controls = await boxes(page, CONTROLS)
    assert all(box["top"] >= 0 and box["bottom"] <= phone["height"] for box in controls)

    async def select_some():
        cards = await boxes(page, ".hand button")
        for index in (0, len(cards) - 1, 3):
            await hand(page).nth(index).tap()
            await expect(hand(page).nth(index)).to_have_attribute("aria-pressed", "true")
            assert (await boxes(page, CONTROLS), await boxes(page, ".hand button")) == (controls, cards)

    await page.screenshot(path=tmp_path / "small-hand.png")
    await button(page, f"Take all {game.view.pile_count}").tap()
    await button(page, "Take the pile").tap()
    await expect(hand(page)).to_have_count(len(game.view.hand) + game.view.pile_count)
    await select_some()
    await button(page, "Sort by rank").tap()
    await button(page, "Hint").tap()
    await expect(page.get_by_text("Hint: ")).to_be_visible()
    await page.screenshot(path=tmp_path / "large-hand.png")
    assert await boxes(page, CONTROLS) == controls
    assert await page.evaluate("document.documentElement.scrollHeight") == phone["height"]


@pytest.mark.parametrize("rated", [False, True])
async def test_talk_a_wait_and_a_claim_move_nothing_in_norwegian(visit, site, store, client, rated, tmp_path):
    await site.stop()
    await site.start(away_after=0.5)
    game = await scene(store, lambda view: view.drawn and len(view.melds) == 3, rated=rated, rules_version=2)
    own, other = [client.sign_in(token).game(game.game_id) for token in game.tokens]
    page = await visit(game.path, game.tokens[0], **TOUCH | {"viewport": PHONES[1], "locale": "nb-NO"})
    await hand(page).first.tap()
    fixed = ".hand, .offers, .tools button, .bar button.quiet"
    before = await boxes(page, fixed)
    await other.say(Phrase.PHRASE_GOOD_LUCK)
    await expect(page.locator(".bubbles .remark")).to_be_visible()
    if rated:
        await other.hand_seat_to_bot(1)
        await expect(button(page, "Krev seieren")).to_be_visible()
    else:
        await own.move(engine.Discard(game.view.hand[0]))
        await expect(page.get_by_text("Bjørn er borte")).to_be_visible()
    await page.screenshot(path=tmp_path / "table.png")
    assert await boxes(page, fixed) == before


async def test_a_discard_that_costs_points_is_asked_about_and_the_dots_outlast_a_reload(visit, store, client):
    game = await scene(store, may_take_pile, choose=hoarder)
    seat = client.sign_in(game.tokens[0]).game(game.game_id)
    page = await visit(game.path, game.tokens[0], **TOUCH)
    await seat.move(engine.TakePile())
    await expect(page.locator(".fresh")).to_have_count(game.view.pile_count)
    dots = await boxes(page, ".fresh")
    await page.reload()
    await expect(page.locator(".fresh")).to_have_count(game.view.pile_count)
    assert await boxes(page, ".fresh") == dots

    await hand(page).first.tap()
    question = page.get_by_role("dialog", name="Lose 50 points?")
    for way in (page.locator(".pile"), page.get_by_role("button", name="and lose 50")):
        await double_tap(page, way, expect(question).to_be_visible)
        await button(question, "Cancel").click()
    assert (await seat.view()).must_meld


async def test_a_double_tap_picks_up_once_and_quick_taps_select_neighbouring_cards(visit, store):
    game = await scene(store, lambda view: engine.Take() in view.legal_moves)
    page = await visit(game.path, game.tokens[0], **TOUCH)
    held = len(game.view.hand) + 1
    await hand(page).first.tap()
    await double_tap(page, page.locator(".pile"), lambda: expect(hand(page)).to_have_count(held))
    await taps(page, *[hand(page).nth(index).bounding_box for index in (1, 1, 2, 3)])
    await expect(page.get_by_role("button", pressed=True)).to_have_count(3)
    await expect(hand(page)).to_have_count(held)
    await expect(page.get_by_role("alert")).to_be_empty()


async def test_a_double_tap_or_click_adds_one_bot(visit):
    page = await visit("/new", **TOUCH)
    await page.get_by_label("Seats").select_option("4")
    await button(page, "Open the table").click()
    add, remove = button(page, "Add a bot").first, page.get_by_role("button", name=re.compile("^Remove"))
    await double_tap(page, add, lambda: expect(remove).to_have_count(1))

    await add.hover()
    for count in (1, 2):
        await page.mouse.down(click_count=count)
        await page.mouse.up(click_count=count)
        await expect(remove).to_have_count(2)
    await page.reload()
    await expect(remove).to_have_count(2)
