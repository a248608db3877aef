"""The score pad, by touch on small phones."""

from functools import partial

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
    for name in names:
        await button(page, name).or_(page.get_by_role("link", name=name, exact=True)).last.tap()


async def save(page, *points):
    for at, text in enumerate(points):
        await page.locator("dialog input").nth(at).fill(str(text))
    await tap(page, "Save")


async def write(page, opener, *points):
    await tap(page, opener)
    await save(page, *points)


def round_of(*points):
    return {"scores": [{"points": each} for each in points]}


async def shows(page, *totals):
    await expect(page.locator(".pad-sheet .unsent")).to_have_count(0)
    await expect(page.locator(".pad-sheet tfoot td")).to_have_text([str(each) for each in totals])


async def test_a_visitor_keeps_the_score_while_another_phone_follows(visit, audit):  # noqa: F811
    page = await visit(**PHONE)
    read = "async (all) => all.map((await pageModule('pad/points')).readPoints)"
    assert dict(zip(TYPED, await page.evaluate(read, list(TYPED)), strict=True)) == TYPED
    for other_language in "Norsk", "English":
        await tap(page, other_language)
        assert await out_of_view(page, ".hero :is(a[href='#/pad'], button)") == []
    await tap(page, "Score pad for real cards")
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
    await tap(page, "Go on with the game")
    await expect(follower.get_by_role("heading", level=1)).to_have_text("Runde 3")
    await tap(page, "End the game", "End the game", "Play again", "Start")
    await expect(button(page, "Enter round 1")).to_be_visible()


@pytest.fixture
async def members(store):
    """Kari, who is an admin, and Ola, each with a token."""
    both = [await add_player(store, name) for name in ("Kari", "Ola")]
    await operating.set_role(store, both[0][0].player_id, ROLE_ADMIN)
    return both


async def test_offline_rounds_are_sent_once_or_wait_for_a_choice(visit, site, connect, members):
    kari, ola = await visit("/pad", members[0][1], **PHONE), (await connect(site)).with_token(members[1][1])
    await tap(kari, "Pick a member")
    await kari.get_by_role("searchbox").fill("ol")
    block = partial(ola.SetBlock, player_id=members[0][0].player_id)
    await block(blocked=True)
    await tap(kari, "Search", "Pick: Ola", "Start")
    await expect(kari.get_by_role("alert")).to_contain_text("Type a name for them instead")
    await block(blocked=False)
    await tap(kari, "Start")
    await expect(button(kari, "Enter round 1")).to_be_visible()
    pad_id = kari.url.rpartition("/")[2]

    async def has_been_sent():
        return list((await ola.GetPad(pad_id=pad_id)).pad.totals) == [110, 15]

    await kari.context.set_offline(True)
    await write(kari, "Enter round 1", 50, 5)
    await write(kari, "Enter round 2", 66, 10)
    await write(kari, "Correct round 2", 60)
    await write(kari, "Enter round 3", 60, 10)
    await tap(kari, "Correct round 3", "Strike out", "Strike out")
    await ola.EnterPadRound(pad_id=pad_id, round=1, written=round_of(50, 5))
    # Now the phone gets the page's files, but no call through.
    await kari.route("**/femhundre.v1.*/*", lambda route: route.abort())
    await kari.add_init_script(NO_SOCKET)
    await kari.evaluate("() => { sessionStorage.cut = 1; WebSocket.prototype.send = () => {} }")
    await kari.context.set_offline(False)
    await kari.reload()
    await expect(kari.locator(".pad-note")).to_contain_text("2 rounds are kept on this phone")
    await expect(kari.locator(".ranking b")).to_have_text(["110", "15"])
    await kari.evaluate("delete sessionStorage.cut")
    await kari.goto(f"{site.url}/?#/")
    await kari.unroute("**/femhundre.v1.*/*")
    await eventually(has_been_sent)
    await tap(kari, "Carry on: Kari, Ola")
    await shows(kari, 110, 15)

    choices = {"Keep the pad's": (120, 25), "Correct it to mine": (140, 25), "Add mine as round 6": (170, 35)}
    for number, (choice, totals) in enumerate(choices.items(), 3):
        await tap(kari, f"Enter round {number}")
        await ola.EnterPadRound(pad_id=pad_id, round=number, written=round_of(10, 10))
        await save(kari, 20, 0)
        await expect(kari.locator(".pad-choice td")).to_have_text(["10", "20", "10", "0"])
        await tap(kari, choice)
        await shows(kari, *totals)

    await tap(kari, "Correct round 1")
    await ola.CorrectPadRound(pad_id=pad_id, round=1, written=round_of(55, 5))
    await expect(kari.locator("dialog .pad-note")).to_contain_text("Kari: 55, Ola: 5")
    await save(kari)
    await expect(kari.locator(".pad-choice td")).to_have_text(["55", "50", "5", "5"])
    await tap(kari, "Correct it to mine")
    await shows(kari, 170, 35)

    await kari.context.set_offline(True)
    await write(kari, "Correct round 2", 1, 1)
    await write(kari, "Correct round 2", 70, 0)
    await expect(kari.locator(".ranking b")).to_have_text(["180", "25"])
    await tap(kari, "Rules")
    await kari.go_back()
    await write(kari, "Enter round 7", 400, 0)
    await write(kari, "Enter round 8", 5, 5)
    await kari.context.set_offline(False)
    await expect(kari.locator(".pad-choice")).to_contain_text("Round 8 is not on the padThe game is over.")
    await ola.CorrectPadRound(pad_id=pad_id, round=7, written=round_of(0, 0))
    await tap(kari, "Try again")
    await shows(kari, 185, 30)
    await tap(kari, "Enter round 9")
    await ola.EndPad(pad_id=pad_id)
    await save(kari, 1, 1)
    await tap(kari, "Discard", "Confirm the result")
    await shows(kari, 185, 30)
    assert len((await ola.GetPad(pad_id=pad_id)).pad.corrections) == 5
    await expect(kari.get_by_role("main")).to_contain_text("Kari has confirmed. Another member")


async def test_a_game_is_in_the_history_and_counts_in_a_season_once_confirmed(visit, site, connect, members):
    writer = (await connect(site)).with_token(members[0][1])
    made = await writer.CreatePad(seats=[{"player_id": who.player_id} for who, _ in members])
    pad_id = made.pad.setup.game_id
    await writer.EnterPadRound(pad_id=pad_id, round=1, written=round_of(570, 35))
    kari = await visit("/admin/games", members[0][1], **PHONE)
    await expect(kari.get_by_role("link", name="Real cards")).to_have_attribute("href", f"#/pad/{pad_id}")
    await tap(kari, "Seasons", "New season")
    for label, text in {"Name": "Cards", "First day": "2020-01-01", "Last day": "2200-01-01"}.items():
        await kari.get_by_label(label, exact=True).fill(text)
    await kari.get_by_label("Count confirmed games with real cards").check()
    await tap(kari, "Save", "Standings: Cards")
    await expect(kari.get_by_role("main")).to_contain_text("No game counts")

    ola = await visit("/", members[1][1], **PHONE)
    await expect(ola.get_by_role("main")).to_contain_text("For you to confirm")
    await tap(ola, "History")
    await expect(ola.get_by_role("listitem")).to_contain_text("Real cards")
    await tap(ola, "Scores")
    await expect(ola).to_have_url(f"{site.url}/#/pad/{pad_id}")
    await tap(ola, "Confirm the result")
    await expect(ola.get_by_role("main")).to_contain_text("Confirmed by Ola")
    await expect(kari.locator("tbody tr")).to_have_text(["1. Kari15701", "2. Ola0351"])

    await tap(ola, "Take me off: Ola", "Take me off")
    await expect(ola.locator(".ranking")).to_contain_text("Player 2")
    await expect(kari.get_by_role("main")).not_to_contain_text("Ola")
    await tap(ola, "History")
    await expect(ola.get_by_role("main")).to_contain_text("No finished games")

    other = await writer.with_token(members[1][1]).CreatePad(seats=[{"name": "Åse"}, {"name": "Per"}])
    await writer.RemovePadName(pad_id=other.pad.setup.game_id, seat=1)
    await kari.goto(f"{site.url}/#/admin/log")
    await kari.get_by_role("link", name="Åse, Player 2").tap()
    await expect(kari.locator(".ranking")).to_contain_text("Åse")
