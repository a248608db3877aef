"""What a player need not wait for. These count requests and hold moves back. `make bench` takes the time."""

import asyncio
import json
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from femhundre_log.table.game import fold
from femhundre_services.store.shared.games import GameLogs
from tests.browser.clicks import button, click_move, hand, hand_names, reach, spoken
from tests.browser.scenes import scene
from tests.support.games import store_game

pytestmark = pytest.mark.slow

FETCHED = """() => performance.getEntriesByType("resource")
  .filter(({ transferSize, name }) => transferSize && !/art\\/|manifest/.test(name))
  .map(({ name }) => name)"""
COUNT_FLIGHTS = """() => {
  window.flown = [];
  const note = (node) => node.matches(".flight") && flown.push(node.firstChild.dataset.card);
  new MutationObserver((changes) => changes.forEach(({ addedNodes }) => addedNodes.forEach(note)))
    .observe(document.body, { childList: true });
}"""


async def test_a_first_visit_fetches_one_script_and_the_next_none_and_no_screen_needs_more(visit, site):
    async def fetched(page):
        await expect(button(page, "Play against bots")).to_be_visible()
        return sorted(urlsplit(url).path.split(".")[0] for url in await page.evaluate(FETCHED))

    first = await visit()
    assert await fetched(first) == ["/kept/player", "/page"]
    page = await first.context.new_page()
    await page.goto(site.url)
    assert await fetched(page) == ["/kept/player"]
    # The cookie is asked about beside the script, and not a round trip after it.
    kept = "performance.getEntriesByName(new URL('kept/player', location)).map((each) => each.initiatorType)"
    assert await page.evaluate(kept) == ["link"]

    await page.context.set_offline(True)
    await page.evaluate("location.hash = '/pad'")
    await expect(button(page, "Add a name")).to_be_visible()


class Line:
    """Stands in the page's WebSocket, and keeps each move until the test passes it on."""

    def __init__(self):
        self.is_holding = True
        self._moves = asyncio.Queue()

    def connect(self, socket):
        server = socket.connect_to_server()

        def from_page(sent):
            if self.is_holding and "moves" in json.loads(sent).get("request", {}):
                self._moves.put_nowait((server, sent))
            else:
                server.send(sent)

        socket.on_message(from_page)

    async def pass_on(self, change=str):
        server, sent = await self._moves.get()
        server.send(change(sent))

    async def lose(self):
        await self._moves.get()


async def at_table(visit, site, game):
    page, line = await visit("/rules", game.tokens[0], reduced_motion="no-preference"), Line()
    await page.route_web_socket("**/socket*", line.connect)
    await page.goto(f"{site.url}/?again#{game.path}")
    await expect(hand(page)).to_have_count(len(game.view.hand))
    return page, line


def on_pile(page, card):
    return page.locator(f'.pile [data-card="{card}"]')


def four_that_meld(view):
    melds = (move.cards for move in view.legal_moves if isinstance(move, engine.Meld))
    return next((cards for cards in melds if len(cards) == 4), None)


def has_first_meld(view):
    return "JK" not in view.hand and not view.melds and four_that_meld(view)


async def test_laid_cards_fly_before_the_server_has_the_move_and_only_once(visit, site, store, client):
    game = await scene(store, has_first_meld, moves=4)
    lowest, *others = four_that_meld(game.view)
    page, line = await at_table(visit, site, game)
    await page.evaluate(COUNT_FLIGHTS)
    server, held = client.sign_in(game.tokens[0]).game(game.game_id), list(game.view.hand)
    version = (await server.view()).cursor.version
    for move in (engine.Meld(tuple(others)), engine.LayOff((lowest,), 1), None):
        cards = move.cards if move else held[:1]
        held = [card for card in held if card not in cards]
        await click_move(page, move or engine.Discard(cards[0]))
        for card in cards:
            await expect(
                page.locator(f'{".melds" if move else ".pile"} [data-card="{card}"]')
            ).to_be_visible()
        await expect(hand(page)).to_have_count(len(held))
        foreseen = await hand_names(page)
        assert sorted(foreseen) == sorted(map(spoken, held))
        assert set(cards) <= set(await page.evaluate("flown.splice(0)"))
        assert (await server.view()).cursor.version == version

        await line.pass_on()
        await expect(page.locator(f'.game:not([data-version="{version}"]) [aria-busy=false]')).to_be_visible()
        version = (await server.view()).cursor.version
        assert (await hand_names(page), await page.evaluate("flown")) == (foreseen, [])


async def test_a_discard_that_is_refused_overtaken_or_lost_goes_back_to_its_place(visit, site, store, client):
    game = await scene(store, lambda view: view.drawn and "JK" not in view.hand)
    page, line = await at_table(visit, site, game)
    own, opponent = (client.sign_in(token).game(game.game_id) for token in game.tokens)
    card, other, *_ = game.view.hand
    # In the player's own order, a card that came back as a new one would lie last.
    await button(page, spoken(card)).press("Shift+Home")

    async def discard():
        before = await hand_names(page), await page.locator(".pile").get_attribute("aria-label")
        await click_move(page, engine.Discard(card))
        await expect(on_pile(page, card)).to_be_visible()
        await expect(hand(page)).to_have_count(len(before[0]) - 1)
        assert await hand_names(page) == before[0][1:]
        return before

    async def is_undone(notice, held, pile):
        await expect(page.locator(".notice", has_text=notice)).to_be_visible()
        await expect(page.locator(".pile")).to_have_attribute("aria-label", pile)
        await expect(page.locator(".flight")).to_have_count(0)
        assert await hand_names(page) == held

    before = await discard()
    await line.pass_on(lambda sent: sent.replace(f'"{card}"', f'"{game.view.pile[-1]}"'))
    await is_undone("You do not hold those cards", *before)

    # The turn ends with another card, played on another device.
    held, _ = await discard()
    await own.move(f"discard {other}")
    await expect(on_pile(page, other)).to_be_visible()
    await line.pass_on()
    await expect(page.get_by_text("The table changed just then")).to_be_visible()
    assert await hand_names(page) == [name for name in held if name != spoken(other)]

    await opponent.move("draw")
    await opponent.move(f"discard {(await opponent.view()).hand[0]}")
    await own.move("draw")
    await reach(page, (await own.view()).cursor.version)
    before = await discard()
    await page.context.set_offline(True)
    await is_undone("Reconnecting", *before)
    # The move is still to be made, so no other is on offer.
    await hand(page).last.click()
    await expect(page.locator(".moves > p")).to_contain_text("Sending your move: Discard")
    await expect(page.locator(".moves button:enabled, .lit")).to_have_count(0)
    line.is_holding = False
    await page.context.set_offline(False)
    await expect(page.get_by_text("Bjørn is playing")).to_be_visible()
    await expect(on_pile(page, card)).to_be_visible()


async def test_a_pickup_made_without_a_connection_is_the_only_one_on_offer(visit, site, store):
    game = await scene(store, lambda view: not view.drawn)
    page, line = await at_table(visit, site, game)
    await page.context.set_offline(True)
    await page.locator(".places button").first.click()
    await expect(page.locator(".moves > p")).to_contain_text("Sending your move: Draw")
    await expect(page.locator(".moves button:enabled, .lit")).to_have_count(0)
    line.is_holding = False
    await page.context.set_offline(False)
    await expect(hand(page)).to_have_count(len(game.view.hand) + 1)


async def test_laid_cards_go_back_if_refused_reloaded_or_beaten_by_the_clock(visit, site, store):
    game = await scene(store, has_first_meld, moves=4, turn_seconds=900)
    lowest, *others = four_that_meld(game.view)
    meld, lay_off = engine.Meld(tuple(others)), engine.LayOff((lowest,), 1)
    page, line = await at_table(visit, site, game)
    laid = page.locator(".melds .card")
    await button(page, spoken(lowest)).press("Shift+Home")

    async def lay(move):
        before = await hand_names(page), await laid.count()
        await click_move(page, move)
        await expect(laid).to_have_count(before[1] + len(move.cards))
        return before

    async def is_undone(held, laid_count):
        await expect(laid).to_have_count(laid_count)
        await expect(page.locator(".flight")).to_have_count(0)
        await expect(hand(page)).to_have_count(len(held))
        assert await hand_names(page) == held

    async def is_refused(move):
        before = await lay(move)
        await line.pass_on(lambda sent: sent.replace(f'"{move.cards[0]}"', f'"{game.view.pile[-1]}"'))
        await expect(page.get_by_text("You do not hold those cards")).to_be_visible()
        await is_undone(*before)

    await is_refused(meld)
    await lay(meld)
    await line.pass_on()
    await reach(page, game.built.move(meld).game.version)
    await is_refused(lay_off)

    before = await lay(lay_off)
    await line.lose()
    await page.reload()
    await is_undone(*before)

    held, laid_count = await lay(lay_off)
    played = await GameLogs(store).read(game.game_id)
    await store_game(store, game.built.time_out().commits[-1:], fold(played))
    await expect(page.get_by_role("log")).to_contain_text("ran out of time")
    await line.pass_on()
    await expect(page.get_by_text("so your move was not played")).to_be_visible()
    held.remove(spoken(engine.view(game.built.game.state, 0).pile[-1]))
    await is_undone(held, laid_count)
