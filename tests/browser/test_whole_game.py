"""Two people play from the invitation to the rematch."""

import json

import pytest
from playwright.async_api import expect

from femhundre_log.wire.public import decode_view
from tests.browser.clicks import button, click_move, game_id_of, hand_names, reach, token_of
from tests.support.games import played, setup_of, steady
from tests.support.waiting import eventually

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def short_game(monkeypatch):
    """A random deal may take ten times as many moves as this one."""
    setup = setup_of(2, rules={"target": 50})
    shortest = min((played(setup, seed) for seed in range(10)), key=len)
    seed = bytes.fromhex(shortest[0].events[0].game_started.seed)
    monkeypatch.setattr("femhundre_services.game.play.creation.seed_of", lambda match: seed)


async def invite_and_start(visit):
    host = await visit()
    assert not await host.evaluate("isSecureContext")
    await host.get_by_label("Your name").fill("Åse")
    await button(host, "Make a table").click()
    await host.get_by_label("Seats").select_option("2")
    await host.get_by_text("Change the rules").click()
    await host.get_by_label("Points to win").fill("50")
    await button(host, "Open the table").click()

    guest = await visit(await host.get_by_role("textbox", name="Invite link").input_value())
    await guest.get_by_label("Your name").fill(MARKUP)
    await button(guest, "Take a seat").click()
    await expect(host.get_by_text(MARKUP, exact=True)).to_be_visible()
    await button(host, "Start the game").click()
    return host, guest


async def play(pages, seats, moves=None):
    """Clicks the steady bot's moves in each browser, to the game's end or for a number of moves."""
    while moves != 0 and not (table := await seats[0].view()).HasField("ended"):
        view, page = await seats[table.turn].view(), pages[table.turn]
        await reach(page, view.cursor.version)
        await click_move(page, steady(decode_view(view)))

        async def moved(before=view.cursor.version):
            return (await seats[0].view()).cursor.version > before

        await eventually(moved)
        moves = moves and moves - 1


@pytest.mark.timeout(300)
@pytest.mark.usefixtures("short_game")
@pytest.mark.slow
async def test_two_browsers_play_to_the_end_through_a_reload_and_a_restart(visit, site, client):
    pages = host, guest = await invite_and_start(visit)
    game_id = await game_id_of(host)
    assert await game_id_of(guest) == game_id
    seats = [client.sign_in(await token_of(page)).game(game_id) for page in pages]

    await play(pages, seats, moves=1)
    version = (await seats[0].view()).cursor.version
    await reach(guest, version)
    cards = await hand_names(guest)
    await guest.reload()
    await reach(guest, version)
    assert await hand_names(guest) == cards

    await site.stop()
    for page in pages:
        await expect(page.get_by_text("Reconnecting")).to_be_visible()
    await site.start()
    for page in pages:
        await expect(page.get_by_text("Reconnecting")).to_be_hidden()

    await play(pages, seats)
    ended = (await seats[0].view()).ended
    [winner] = ended.winners
    await expect(pages[winner].get_by_role("dialog", name="You won!")).to_be_visible()
    await expect(
        pages[1 - winner].get_by_role("dialog", name=f"{('Åse', MARKUP)[winner]} won")
    ).to_be_visible()
    await expect(host.locator(".ranking b")).to_have_text(
        [str(n).replace("-", "−") for n in sorted(ended.totals, reverse=True)]
    )
    await expect(host.locator(".chart polyline")).to_have_count(2)
    await expect(host.locator(".ranking")).to_contain_text(MARKUP)
    await expect(host.locator('img[src="x"]')).to_have_count(0)

    await guest.get_by_role("link", name="Replay").click()
    await expect(guest.locator(".seats [data-card]")).to_have_count(14)
    await button(guest, "Next move").click()
    await expect(guest.locator(".seats [data-card]")).to_have_count(15)
    async with guest.expect_download() as download:
        await button(guest, "Download the log").click()
    lines = (await (await download.value).path()).read_text().splitlines()
    assert ended.seed in json.dumps([json.loads(line) for line in lines])

    await guest.go_back()
    await button(host, "Rematch").click()
    await button(guest, "Accept").click()
    for page in pages:
        await expect(page.get_by_role("toolbar", name="Your hand (7)")).to_be_visible()
    assert await game_id_of(host) == await game_id_of(guest) != game_id
