"""A round in Firefox, and in WebKit, which is the engine of every browser on an iPhone."""

import asyncio

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import femhundre_engine as engine
from femhundre_log.wire.public import decode_view
from tests.browser.clicks import spoken
from tests.browser.site import PATIENCE_MS
from tests.browser.webdrivers import firefox, webkit
from tests.support.games import GameBuilder, add_player, steady

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

NOTE_FAULTS = """window.faults = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
  addEventListener(kind, (event) => faults.push(`${kind}: ${event.message ?? event.reason}`));
console.error = (error) => faults.push(String(error));"""
PLACES = """return [...document.querySelectorAll(".hand, .places > div")]
  .map((each) => each.getBoundingClientRect()).map(({ left, top }) => [left, top])"""
BUTTONS = {
    engine.Draw: "Draw a card",
    engine.Take: "Take ",
    engine.Meld: "Lay meld",
    engine.Discard: "Discard",
}


@pytest.fixture(params=[firefox, webkit])
def browser(request):
    with request.param() as browser:
        browser.set_window_size(500, 800)
        yield browser


def wait_for(browser, condition):
    return WebDriverWait(browser, PATIENCE_MS / 1000, 0.1, [StaleElementReferenceException]).until(condition)


def find(browser, xpath):
    return wait_for(browser, lambda _: browser.find_element(By.XPATH, xpath))


def click(browser, xpath):
    wait_for(browser, lambda _: browser.execute_script("return document.getAnimations().length === 0"))
    find(browser, xpath).click()


def sit_down(browser, url, game_id):
    browser.get(url)
    click(browser, "//button[.='Sign in']")
    find(browser, "//*[@role='toolbar']")
    assert browser.current_url.endswith(game_id)
    browser.execute_script(NOTE_FAULTS)
    return browser.execute_script(PLACES)


def click_move(browser, version, move, places):
    find(browser, f"//*[@data-version={version}]")
    for card in [move.card] if isinstance(move, engine.Discard) else getattr(move, "cards", ()):
        click(browser, f"//button[@aria-label='{spoken(card)}']")
    assert browser.execute_script(PLACES) == places
    words = BUTTONS.get(type(move)) or f"Add to meld {move.meld}"
    click(browser, f"//button[not(@disabled)][starts-with(., '{words}') or @aria-label='{words}']")
    find(browser, f"//*[@data-version>{version}]")


def shown_total(browser, pictures):
    cell = find(browser, "//dialog[@open]//tbody/tr[1]/td[last()]")
    try:
        # It has no visible text until the dialog has faded in.
        return int(wait_for(browser, lambda _: cell.text).replace("−", "-"))
    finally:
        browser.save_screenshot(pictures / "score.png")


async def test_a_round_is_played_to_its_score(browser, site, client, store, tmp_path):
    people, tokens = zip(*[await add_player(store, name) for name in ("Åse", "Bjørn")], strict=True)

    def length(seed):
        first_round = GameBuilder(list(people), seed).play(
            200, steady, until=lambda game: game.state.round > 1
        )
        return first_round.game.version

    game = GameBuilder(list(people), min(range(10), key=length))
    await game.store(store)
    seats = [client.sign_in(token).game(game.id) for token in tokens]
    page = f"http://127.0.0.1:{site.settings.web_port}"
    url = f"{(await client.sign_in(tokens[0]).own_link(page_url=page)).url}/game/{game.id}"
    # The site runs on this thread's event loop, and Selenium blocks.
    places = await asyncio.to_thread(sit_down, browser, url, game.id)
    assert len(places) == 4

    while (table := await seats[0].view()).round == 1:
        move = steady(decode_view(await seats[table.turn].view()))
        if table.turn == 0:
            await asyncio.to_thread(click_move, browser, table.cursor.version, move, places)
        else:
            await seats[1].move(move)

    total = await asyncio.to_thread(shown_total, browser, tmp_path)
    assert total == table.seats[0].total
    await asyncio.to_thread(click, browser, "//button[.='Next round']")
    await asyncio.to_thread(find, browser, f"//*[@data-version={table.cursor.version}]")
    await asyncio.to_thread(click, browser, "//*[@role='toolbar']/button")
    browser.save_screenshot(tmp_path / "table.png")
    assert browser.execute_script("return faults") == []
