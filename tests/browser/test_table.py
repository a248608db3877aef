"""Playing a turn."""

import re

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from tests.browser.clicks import button, click_move, hand, hand_names, select, spoken
from tests.browser.scenes import hoarder, scene

pytestmark = pytest.mark.slow


def can(kind):
    return lambda view: any(isinstance(move, kind) for move in view.legal_moves)


async def test_the_piles_risk_is_stated_first_and_the_duty_shown_until_the_turn_ends(visit, store):
    game = await scene(store, lambda view: can(engine.TakePile)(view) and view.pile_count > 5, choose=hoarder)
    page = await visit(game.path, game.tokens[0])
    take_all = button(page, f"Take all {game.view.pile_count}")
    await take_all.click()
    await expect(page.get_by_role("dialog")).to_contain_text("or lose 50 points")
    await button(page, "Cancel").click()
    await expect(hand(page)).to_have_count(len(game.view.hand))

    await take_all.click()
    await button(page, "Take the pile").click()
    await expect(hand(page)).to_have_count(len(game.view.hand) + game.view.pile_count)
    await page.reload()
    duty = page.get_by_text("Lay a new meld in this turn, or lose 50 points.")
    await expect(duty).to_be_visible()
    await hand(page).first.click()
    await page.get_by_role("button", name="and lose 50").click()
    await button(page, "Yes, lose 50").click()
    await expect(page.get_by_role("log")).to_contain_text("lost 50 points for the pile")
    await expect(duty).to_be_hidden()


async def test_a_keyboard_alone_plays_a_turn_and_a_refusal_comes_in_plain_words(visit, store):
    game = await scene(store, lambda view: view.turns == 0)
    page = await visit(game.path, game.tokens[0])
    await page.get_by_role("img", name=re.compile("^Pile")).click()
    await expect(page.get_by_role("alert")).to_have_text("A round's first turn must draw from the stock.")

    async def tab_to(name):
        for _ in range(12):
            await page.keyboard.press("Tab")
            if name in await page.evaluate("document.activeElement.textContent"):
                return await page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    await tab_to("Draw a card")
    await expect(hand(page)).to_have_count(8)
    first, second, *rest = await hand_names(page)
    await expect(hand(page).first).to_be_focused()
    await page.keyboard.press("Shift+ArrowRight")
    assert await hand_names(page) == [second, first, *rest]
    await page.keyboard.press("ArrowLeft")
    await page.keyboard.press("Space")
    await page.keyboard.press("Tab")
    await expect(page.get_by_role("button", name=f"Discard {second}")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("img", name=f"Pile: 2 cards, {second} on top")).to_be_visible()


async def test_cards_can_be_sorted_and_dragged_with_motion_on(visit, store):
    game = await scene(store, lambda view: view.drawn and len(view.hand) == 8)
    page = await visit(game.path, game.tokens[0], reduced_motion="no-preference")
    await button(page, "Sort by rank").click()
    ranks = [name.split()[0] for name in await hand_names(page)]
    by_rank = [spoken(f"{rank}S").split()[0] for rank in ["A", *range(2, 11), *"JQK"]]
    assert ranks == sorted(ranks, key=by_rank.index)

    await page.wait_for_function("() => document.getAnimations().length === 0")
    first, second, third, *rest = await hand_names(page)
    await hand(page).first.drag_to(hand(page).nth(2))
    assert await hand_names(page) == [second, third, first, *rest]

    await page.wait_for_function("() => document.getAnimations().length === 0")
    await page.evaluate(
        """() => new MutationObserver(() => (window.flew ||= !!document.querySelector(".flight")))
                 .observe(document.body, { childList: true })"""
    )
    await hand(page).first.drag_to(page.locator(".pile"))
    await expect(page.get_by_role("img", name=f"{second} on top")).to_be_visible()
    assert await page.evaluate("window.flew")
    await expect(page.locator(".flight")).to_have_count(0)


async def test_going_out_shows_the_rounds_score_and_a_spectator_follows_with_no_hand(visit, store):
    game = await scene(store, lambda view: len(view.hand) == 1 and can(engine.LayOff)(view))
    move = next(move for move in game.view.legal_moves if isinstance(move, engine.LayOff))
    page = await visit(game.path, game.tokens[0])
    await button(page, "Menu").click()
    spectator = await visit(await page.get_by_role("textbox", name="Link for spectators").input_value())
    await expect(spectator.get_by_text("You are watching.")).to_be_visible()
    await expect(spectator.locator(".seats [data-card], .hand")).to_have_count(0)
    await button(page, "Close").click()

    await click_move(page, move)
    await expect(page.get_by_role("dialog", name=f"Round {game.view.round}: Åse went out")).to_be_visible()
    laid = sum(card.points for meld in game.view.melds for card in meld if card.seat == 0)
    cells = page.get_by_role("row", name="Åse").get_by_role("cell")
    await expect(cells).to_have_count(5)
    now_laid, in_hand, bonus, points, total = await cells.all_inner_texts()
    assert int(now_laid) - laid in (5, 10, 15)
    assert (in_hand, bonus, int(points)) == ("–", "+50", int(now_laid) + 50)
    assert int(total.replace("−", "-")) == game.view.totals[0] + int(points)
    credit = re.compile(f"{spoken(move.cards[0])}[^;]*laid by Åse")
    await expect(page.locator(f'[data-meld="{move.meld}"]')).to_have_attribute("aria-label", credit)
    await button(page, "Next round").click()
    for each in (page, spectator):
        await expect(each.get_by_role("log")).to_contain_text(f"dealt round {game.view.round + 1}")


async def test_several_cards_are_laid_off_at_once(visit, store):
    def two_in_a_row(view):
        for move in view.legal_moves:
            if isinstance(move, engine.LayOff):
                suit, order = move.cards[0][-1], [*map(str, range(2, 11)), *"JQK"]
                top = view.melds[move.meld - 1][-1].card
                cards = (
                    [rank + suit for rank in order[order.index(top[:-1]) + 1 :][:2]] if top[0] != "A" else []
                )
                if len(cards) == 2 and cards[0] == move.cards[0] and cards[1] in view.hand:
                    return engine.LayOff(tuple(cards), move.meld)

    game = await scene(
        store, lambda view: len(view.hand) > 3 and two_in_a_row(view), choose=hoarder, moves=60
    )
    page = await visit(game.path, game.tokens[0])
    await click_move(page, two_in_a_row(game.view))
    await expect(hand(page)).to_have_count(len(game.view.hand) - 2)


async def test_a_hint_selects_its_cards_marks_its_move_and_is_seen_by_the_others(visit, store):
    game = await scene(store, lambda view: view.drawn and len(view.hand) > 5)
    page, other = [await visit(game.path, token) for token in game.tokens]
    await expect(hand(other).first).to_be_visible()
    await button(page, "Hint").click()
    await expect(other.locator(".announcements")).to_have_text("Åse used a hint.")
    await expect(other.get_by_role("list", name="Seats").get_by_label("Used a hint")).to_be_visible()
    await expect(page.locator(".announcements")).to_contain_text("The others can see")
    await expect(page.get_by_text("Hint: ")).to_be_visible()
    chosen = await page.get_by_role("button", pressed=True).count()
    assert chosen > 0
    await page.locator(".hinted").click()
    await expect(hand(page)).to_have_count(len(game.view.hand) - chosen)


async def test_a_seat_goes_to_a_bot_comes_back_and_is_resigned(visit, store):
    game = await scene(store, lambda view: view.turns == 0)
    host, guest = [await visit(game.path, token) for token in game.tokens]
    await button(guest, "Menu").click()
    await expect(button(guest, "Let a bot play for Åse")).to_have_count(0)
    await button(guest, "Let a bot play for me").click()
    await button(guest, "Step away").click()
    await expect(guest.get_by_text("A bot is playing for you.")).to_be_visible()
    await button(host, "Menu").click()
    await button(host, "Let a bot play for me").click()
    await button(host, "Step away").click()
    await expect(guest.get_by_text("The game is paused")).to_be_visible()

    await button(guest, "Take my seat back").click()
    await expect(host.get_by_text("A bot is playing for you.")).to_be_visible()
    await button(host, "Menu").click()
    await button(host, "Resign").click()
    await button(host.get_by_role("dialog", name="Resign"), "Resign").click()
    await expect(guest.get_by_role("list", name="Seats")).to_contain_text("Resigned")


async def test_forty_cards_fit_a_phone_and_each_can_be_chosen(visit, store):
    def takes_it_all(view):
        is_time = view.seat == 0 and view.pile_count > 35 and can(engine.TakePile)(view)
        return engine.TakePile() if is_time else hoarder(view)

    game = await scene(store, lambda view: len(view.hand) >= 40, seats=8, choose=takes_it_all)
    page = await visit(game.path, game.tokens[0], viewport={"width": 360, "height": 640}, has_touch=True)
    await select(page, game.view.hand)
    await expect(page.get_by_role("button", pressed=True)).to_have_count(len(game.view.hand))
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
