"""No order or loss of replies locks a browser out, or makes a second player.

The server itself holds requests and replies back, so the orders are the same on every transport.
"""

import asyncio
from functools import wraps

import pytest
from playwright.async_api import expect

from femhundre_services.accounts.players.feature import SignUp
from femhundre_services.runtime.serving.admission import Admission
from tests.browser.clicks import button, hand, token_of
from tests.support.games import player_records

pytestmark = pytest.mark.slow


class Gate(asyncio.Event):
    def __init__(self):
        super().__init__()
        self.set()
        self.reached = asyncio.Semaphore(0)

    async def through(self):
        self.reached.release()
        await self.wait()


class Gates:
    def __init__(self):
        self.request, self.reply, self.sign_up_reply, self.refusals = Gate(), Gate(), Gate(), Gate()


@pytest.fixture(autouse=True)
async def gates(monkeypatch):
    gates, delayed = Gates(), []
    replace, create, end = SignUp.replace_token, SignUp.create_player, Admission.end_stale_streams

    @wraps(replace)
    async def replace_token(*arguments):
        await gates.request.through()
        try:
            return await replace(*arguments)
        finally:
            await gates.reply.through()

    @wraps(create)
    async def create_player(*arguments):
        reply = await create(*arguments)
        await gates.sign_up_reply.through()
        return reply

    async def end_streams(*arguments):
        await gates.refusals.through()
        end(*arguments)

    monkeypatch.setattr(SignUp, "replace_token", replace_token)
    monkeypatch.setattr(SignUp, "create_player", create_player)
    monkeypatch.setattr(
        Admission,
        "end_stale_streams",
        lambda *given: delayed.append(asyncio.create_task(end_streams(*given))),
    )
    return gates


async def new_tab(page, url):
    tab = await page.context.new_page()
    await tab.goto(url)
    return tab


async def sign_out_others(page):
    await button(page, "Sign out other devices").click()
    await button(page.get_by_role("dialog"), "Sign out other devices").click()


async def is_still(page, site, name):
    tab = await new_tab(page, f"{site.url}/#/history")
    await expect(tab.get_by_role("heading", name=name)).to_be_visible()


async def count_players(store):
    return len({record.player_id async for record in player_records(store)})


@pytest.mark.parametrize(
    "order", ["refusal first", "reply first", "reply lost", "request lost", "two tabs ask"]
)
async def test_the_device_that_signs_out_the_others_stays_signed_in(visit, site, client, gates, order):
    kari = await client.sign_up("Kari")
    table = await kari.tables.create(bots=["easy"], start=True)
    playing = await visit(f"/game/{table.game_id}", token=kari.token)
    await expect(hand(playing)).to_have_count(7)
    old, asking = await token_of(playing), await new_tab(playing, f"{site.url}/#/profile")
    gate = {"reply first": gates.refusals, "request lost": gates.request, "two tabs ask": gates.request}
    held = gate.get(order, gates.reply)
    held.clear()
    await sign_out_others(asking)
    await (gates.request if held is gates.request else gates.reply).reached.acquire()
    if order == "two tabs ask":
        await sign_out_others(await new_tab(playing, f"{site.url}/#/profile"))
        await held.reached.acquire()
        held.set()
    elif order.endswith("lost"):
        await asking.close()
    if order != "request lost":
        await playing.wait_for_function(
            "old => !localStorage['femhundre.player'].includes(old)", arg=old, polling=50
        )
    if not order.endswith("lost"):
        held.set()
        await expect(asking.get_by_role("alert")).to_have_text("Your other devices are signed out.")
    await is_still(playing, site, "Kari")
    await playing.bring_to_front()
    await expect(hand(playing)).to_have_count(7)
    await expect(playing.get_by_role("alert")).to_be_empty()
    held.set()


async def test_a_browser_that_closed_before_the_reply_is_signed_in_at_its_next_visit(
    visit, site, client, gates
):
    page = await visit("/profile", token=(await client.sign_up("Kari")).token)
    gates.reply.clear()
    await sign_out_others(page)
    await gates.reply.reached.acquire()
    await page.close()
    await is_still(page, site, "Kari")
    gates.reply.set()


async def test_a_signed_out_device_is_told_and_makes_no_player_until_it_asks(visit, site, client, store):
    kari = await client.sign_up("Kari")
    page = await visit("/profile", token=kari.token)
    await expect(button(page, "Save")).to_be_visible()
    await kari.replace_token()
    await expect(page.get_by_text("no longer signed in")).to_be_visible()
    home = await new_tab(page, site.url)
    await button(home, "Start as a new player").click()
    assert await count_players(store) == 1
    await button(home.get_by_role("dialog"), "Start as a new player").click()
    await button(home, "Play against bots").click()
    await expect(hand(home)).to_have_count(7)
    assert await count_players(store) == 2


async def test_a_sign_up_whose_reply_was_lost_makes_one_player(visit, site, store, gates):
    page = await visit()
    gates.sign_up_reply.clear()
    await button(page, "Play against bots").click()
    await gates.sign_up_reply.reached.acquire()
    await page.reload()
    gates.sign_up_reply.set()
    await page.get_by_label("Your name").fill("Kari")
    await button(page, "Play against bots").click()
    await expect(hand(page)).to_have_count(7)
    await is_still(page, site, "Kari")
    assert await count_players(store) == 1


@pytest.mark.parametrize("when", ["afterwards", "while the cookie is being set"])
async def test_a_player_outlives_the_erasing_of_the_storage(visit, site, client, when):
    page = await visit(token=(await client.sign_up("Kari")).token)

    async def erase_first(route):
        await page.evaluate("localStorage.clear()")
        await route.continue_()

    if when != "afterwards":
        await page.route("**/kept/player", erase_first, times=1)
    async with page.expect_response("**/kept/player"):
        await page.reload()
    assert await page.evaluate("(localStorage.clear(), document.cookie)") == ""
    await is_still(page, site, "Kari")
