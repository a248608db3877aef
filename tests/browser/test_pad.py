"""The score pad, by touch on small phones."""

import pytest
from playwright.async_api import expect

from femhundre.v1.account_pb2 import ROLE_ADMIN
from tests.browser.clicks import button, out_of_view
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.browser.test_admin import QR_IS_DRAWN
from tests.support import operating
from tests.support.games import add_player
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}
NO_SOCKET = """if (sessionStorage.cut)
  WebSocket = class extends WebSocket { constructor(url) { super(url.replace("socket", "nowhere")) } }"""
TYPED = {"35": 35, " +35 ": 35, "-20": -20, "−20": -20, "– 20": -20, "20-": -20, "÷20": -20, "３５": 35}
TYPED |= {"45,0": 45, "35 p": 35, "35 poeng": 35, "\u200e-5": -5, "60 + 50-15": 95, "0": 0}
TYPED |= dict.fromkeys(["", "-", "2 5", "4,5", "1.000", "1e3", "0x10", "--5", "5+", "ti", "9" * 200])


async def tap(page, *names):
    """Playwright's finger is quick enough for two taps to pass for a double one, which the page ignores."""
    for name in names:
        await page.evaluate("dispatchEvent(new Event('beforeinput'))")
        await button(page, name).or_(page.get_by_role("link", name=name, exact=True)).last.tap()


async def write(page, opener, *points):
    await tap(page, opener)
    for at, text in enumerate(points):
        await page.locator("dialog input").nth(at).fill(str(text))
    await tap(page, "Save")


async def shows(page, *totals):
    await expect(page.locator(".pad-sheet .unsent")).to_have_count(0)
    await expect(page.locator(".pad-sheet tfoot td")).to_have_text([str(each) for each in totals])


async def test_a_visitor_keeps_the_score_while_another_phone_follows(visit, audit):  # noqa: F811
    page = await visit(**PHONE)
    read = "async (all) => all.map((await import('./js/pad/points.js')).readPoints)"
    assert dict(zip(TYPED, await page.evaluate(read, list(TYPED)), strict=True)) == TYPED
    await tap(page, "Score pad")
    await page.get_by_label("Player 2", exact=True).fill("<b>Åse</b>")
    await tap(page, "Start")
    await expect(page.get_by_role("alert")).to_have_text("Name at least two players.")
    await page.get_by_label("Your name", exact=True).fill("Kari")
    await page.get_by_label("Player 3", exact=True).fill("Ola")
    await tap(page, "Move up: Ola")
    await page.get_by_label("Deals first").select_option(label="Ola")
    await page.locator(".rules-form select").select_option("danish")
    await tap(page, "Start")
    await expect(page.locator(".ranking li:has(.tag)")).to_have_text("OOlaDeals0")

    await tap(page, "Share")
    await eventually(lambda: page.evaluate(QR_IS_DRAWN))
    follower = await visit(await page.locator("dialog input").input_value(), locale="nb-NO", **PHONE)
    await tap(page, "Close")

    await write(page, "Enter round 1", "60+50", "2o", "")
    await expect(page.locator("dialog small.loss")).to_contain_text(["whole number", "or 0"])
    await audit(page, "dialog")
    await page.get_by_label("Scores: Ola").fill("20")
    await tap(page, "Plus or minus: Ola", "Plus or minus: <b>Åse</b>")
    await page.keyboard.type("5")
    await page.reload()
    await tap(page, "Enter round 1", "Save")
    await shows(follower, 110, "−20", "−5")
    await expect(follower.locator(".ranking li:has(.tag)")).to_have_text("B<b>Åse</b>Gir kort−5")
    await expect(follower.get_by_role("main").get_by_role("button")).to_have_text(["Del"])

    await tap(page, "Enter round 2", "Count the cards: Kari", "A↓ Ace below a 2", "2", "3", "★ Joker")
    await tap(page, *"AAAA")
    await expect(page.locator(".pad-sum")).to_contain_text("more of one card")
    await tap(page, "Take back the last card")
    await page.get_by_label("Went out").tap()
    await expect(page.locator(".pad-sum")).to_have_text("Laid +85 · Out +50")
    assert await out_of_view(page, "dialog button") == []
    await tap(page, "Next player", "Left in hand", "K", "5", "One more penalty for the pile", "Next player")
    await tap(page, "Type points")
    await page.get_by_label("Scores: <b>Åse</b>").fill("0")
    await expect(page.locator("dialog output")).to_have_text(["+135", "−65"])
    await tap(page, "Save")
    await shows(follower, 245, "−85", "−5")

    await write(page, "Enter round 3", 300, 10, 10)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Kari won")
    await expect(follower.get_by_role("heading", level=1)).to_have_text("Kari vant")
    await expect(follower.locator(".chart .series")).to_have_count(3)
    await write(page, "Correct round 1", 10)
    await expect(follower.locator(".pad-corrections")).to_contain_text("Kari rettet runde 1: Kari 110 → 10")
    await expect(follower.get_by_role("heading", level=1)).to_have_text("Runde 4")
    await tap(page, "Correct round 3", "Strike out", "Strike out")
    await shows(follower, 145, "−85", "−5")

    await tap(page, "Remove name: Ola", "Remove name")
    await expect(follower.locator(".ranking")).to_contain_text("Spiller 2")
    await expect(follower.locator(".pad-corrections")).not_to_contain_text("Ola")
    await audit(page, ".pad-corrections")
    await tap(page, "Play", "Carry on: Kari, Player 2, <b>Åse</b>", "End the game", "End the game")
    await expect(follower.get_by_role("heading", level=1)).to_have_text("Kari vant")
    await tap(page, "Play again", "Start")
    await expect(button(page, "Enter round 1")).to_be_visible()


async def test_members_write_with_no_network_and_a_confirmed_game_counts(visit, site, store):
    (admin, kari_token), (_, ola_token) = [await add_player(store, name) for name in ("Kari", "Ola")]
    await operating.set_role(store, admin.player_id, ROLE_ADMIN)
    kari = await visit("/pad", kari_token, **PHONE)
    await tap(kari, "Pick a member")
    await kari.get_by_role("searchbox").fill("ol")
    await tap(kari, "Search")
    await tap(kari, "Pick: Ola", "Start")
    await expect(button(kari, "Enter round 1")).to_be_visible()
    ola = await visit("/", ola_token, **PHONE)
    await tap(ola, "Carry on: Kari, Ola")
    await expect(button(ola, "Enter round 1")).to_be_visible()

    # Kari's phone gets the page's files, but no call through.
    await kari.route("**/femhundre.v1.*/*", lambda route: route.abort())
    await kari.add_init_script(NO_SOCKET)
    await kari.evaluate("sessionStorage.cut = 1")
    await kari.reload()
    await write(kari, "Enter round 1", 50, 5)
    await write(kari, "Enter round 2", 60, 10)
    await kari.reload()
    await expect(kari.locator(".pad-note")).to_contain_text("2 rounds are kept on this phone")
    await expect(kari.locator(".ranking b")).to_have_text(["110", "15"])
    await write(ola, "Enter round 1", 50, 5)
    await shows(ola, 50, 5)
    await kari.unroute("**/femhundre.v1.*/*")
    await kari.evaluate("delete sessionStorage.cut")
    await kari.goto(f"{site.url}/?#/rules")
    await shows(ola, 110, 15)
    await kari.goto(ola.url)

    choices = {"Keep the pad's": (120, 25), "Correct it to mine": (140, 25), "Add mine as round 6": (170, 35)}
    for number, (choice, totals) in enumerate(choices.items(), 3):
        await expect(button(kari, f"Enter round {number}")).to_be_visible()
        await kari.context.set_offline(True)
        await write(kari, f"Enter round {number}", 20, 0)
        await write(ola, f"Enter round {number}", 10, 10)
        await expect(ola.locator(".pad-sheet tbody tr:not(.unsent)")).to_have_count(number)
        await kari.context.set_offline(False)
        await expect(kari.locator(".pad-choice td")).to_have_text(["10", "20", "10", "0"])
        await tap(kari, choice)
        await expect(kari.locator(".pad-choice")).to_have_count(0)
        await shows(ola, *totals)
