"""A tournament's evening by touch on small phones, and on the room's screen."""

import re
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, hand, out_of_view, token_of
from tests.browser.scenes import scene
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.browser.test_inbox import PHONE, go, has_inbox, link, notice
from tests.support import operating
from tests.support.games import add_player
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
MARKUP = "<b>Tove</b>"
NAMES = [
    f"{first} {last}"
    for last in ("Berg", "Kristoffersen-Ødegård", "Lie", "Aas")
    for first in ("Åse", "Bjørn", "Cecilie", "Dag", "Eli", "Frode", "Gro", "Hans", "Ingrid", "Jon")
]


@pytest.fixture
def settings(settings):
    """Entrants with no browser stay present, however slow the machine is."""
    return partial(settings, away_after=600)


def table(page, number):
    return page.get_by_role("group", name=f"Table {number}", exact=True)


def line(page, name):
    return page.get_by_role("row").filter(has_text=name)


async def agree(page):
    await page.locator("dialog .answer").tap()


async def close(page):
    await page.locator("dialog > header .close").tap()


async def entrants(client, store, tournament_id, names):
    players = [client.sign_in((await add_player(store, name))[1]) for name in names]
    for player in players:
        await player.tournaments.enter(tournament_id)
    return players


def seated(heat):
    return [[seat.name for seat in each.seats] for each in heat.tables]


async def test_the_countdown_takes_no_press_focus_or_scroll_from_the_organiser(visit, client, store):
    olga = await client.sign_up("Olga")
    soon = datetime.now().astimezone() + timedelta(minutes=10)
    cup = (await olga.tournaments.create("Cup", start_time=soon)).tournament_id
    await entrants(client, store, cup, NAMES[:8])
    page = await visit(f"/tournament/{cup}", olga.token, **PHONE)
    await button(page, "Draw the seating").tap()
    pressed, timer = page.locator(".swap button").last, page.get_by_role("timer")
    await pressed.hover()
    await page.mouse.down()
    scrolled = await page.evaluate("scrollY")
    await expect(timer).not_to_have_text(await timer.inner_text())
    await expect(pressed).to_be_focused()
    assert await page.evaluate("scrollY") == scrolled > 0
    await page.mouse.up()
    await expect(pressed).to_have_attribute("aria-pressed", "true")


async def test_an_evening_for_fourteen(visit, client, store, audit):  # noqa: F811
    page = await visit(**PHONE)
    await link(page, "Enter or organise").tap()
    await link(page, "Organise a tournament").tap()
    await page.get_by_label("Your name").fill("Olga")
    await page.get_by_label("Name of the tournament").fill("Høstcup <i>")
    await page.get_by_label("Heats", exact=True).fill("2")
    await page.get_by_label("Clock").select_option("300")
    await page.get_by_label("Time limit for a heat").select_option("1200")
    await page.get_by_label("Rules").first.select_option("danish")
    await page.get_by_label("Private").tap()
    await audit(page, "form")
    await button(page, "Create the tournament").tap()
    await expect(page.get_by_role("heading", name="Høstcup <i>")).to_be_visible()
    await expect(page.locator(".cup-summary")).to_contain_text(
        "2 heats · 3 rounds · 300 s a turn · Danish rules · time limit 20 minutes"
    )
    cup, olga = page.url.rpartition("/")[2], client.sign_in(await token_of(page)).tournaments
    assert (await olga.get(cup)).settings.private

    # A newcomer enters by the link.
    await button(page, "Invite").tap()
    await expect(page.locator(".qr-code[width]")).to_be_visible()
    nils = await visit(await page.get_by_role("textbox").input_value(), **PHONE, locale="nb-NO")
    await close(page)
    await nils.get_by_label("Navnet ditt").fill("Nils")
    await button(nils, "Meld deg på").tap()
    await expect(nils.locator(".own-place")).to_contain_text("Du er med")

    # Others enter while the organiser types.
    await button(page, "Add by name").tap()
    await page.get_by_label("Name", exact=True).fill(MARKUP)
    await entrants(client, store, cup, NAMES[:12])
    await expect(page.locator(".entered li")).to_have_count(13)
    await button(page, "Add").tap()
    await expect(page.locator(".entered li").last).to_have_text(f"{MARKUP}No device")
    await close(page)
    await button(page, "Dag Berg").tap()
    await page.get_by_label("Attendance").select_option("ATTENDANCE_ABSENT")
    await close(page)

    await expect(page.locator(".absentees")).to_contain_text("Dag Berg")
    await button(page, "Draw the seating").tap()
    await expect(page.locator(".swap button")).to_have_count(13)
    await audit(page, ".swap")
    await button(page, "Is here: Dag Berg").tap()
    await expect(page.locator(".swap button")).to_have_count(14)

    # Nils is swapped to a table on screens, and a second table gets real cards.
    drawn = seated((await olga.get(cup)).next_heat)
    cards = next(number for number, names in enumerate(drawn, 1) if MARKUP in names)
    own, marked, ended = [
        number for number in sorted(range(1, 5), key=lambda n: "Nils" in drawn[n - 1]) if number != cards
    ]
    await page.locator(".swap").get_by_role("button", name="Nils").tap()
    await table(page, own).get_by_role("button").first.tap()
    await expect(table(page, own)).to_contain_text("Nils")
    await expect(nils.locator(".own-place")).to_contain_text(f"bord {own}")
    await expect(table(page, cards).get_by_role("checkbox")).to_be_disabled()
    await table(page, marked).get_by_label("Plays with real cards").tap()
    await expect(table(page, marked).locator(".tag")).to_have_text("Real cards")
    await has_inbox(nils)
    await button(page, "Start heat 1").tap()

    await expect(hand(nils).first).to_be_visible()
    await expect(nils.locator("h1 small")).to_have_text(re.compile(r"^1\d:\d\d igjen$"))
    await table(page, marked).get_by_role("link", name="Score pad").tap()
    await expect(button(page, "Enter round 1")).to_be_visible()
    await link(page, "To the tournament").tap()

    # A table ends while the organiser types another's result.
    await table(page, cards).get_by_role("button", name="Enter result").tap()
    names = seated((await olga.get(cup)).heats[0])[cards - 1]
    for at, name in enumerate(names):
        await page.get_by_role("spinbutton", name=name).fill("200" if name == MARKUP else str(-5 * at))
    for number in marked, ended:
        await olga.end_table(cup, 1, number)
    await expect(page.locator(".cup-heat")).to_contain_text("Still playing: 2 of 4 tables")
    await audit(page, "dialog")
    await button(page, "Save the result").tap()
    await expect(line(page, MARKUP).locator("td").first).to_have_text("100")

    (late,) = await entrants(client, store, cup, ["Latecomer"])
    await table(page, own).get_by_role("button", name="End").tap()
    await agree(page)
    await expect(link(nils, "Til turneringen")).to_be_visible()
    await expect(nils.locator(".rematch")).to_have_count(0)
    await link(nils, "Til turneringen").tap()
    await expect(line(nils, "Latecomer").locator("td")).to_have_text(["0", "–", "0"])

    await button(page, "Nils").tap()
    await page.get_by_label("How many").fill("15")
    await page.get_by_label("Reason, which all can see").fill("Peeked <img src=x>")
    await button(page, "Adjust").tap()
    await expect(nils.locator(".adjustments")).to_have_text("Nils −15: Peeked <img src=x>")
    await expect(line(nils, "Nils").locator("td")).to_have_text(["35", "50", "−15", "0"])
    await expect(line(nils, "Nils").get_by_text("50 · −15")).to_be_visible()
    await page.locator(".cup-past summary").tap()
    await table(page, cards).get_by_role("button", name="Correct").tap()
    await page.get_by_role("checkbox", name=f"Resigned: {MARKUP}").tap()
    await button(page, "Save the result").tap()
    await expect(line(nils, MARKUP).locator("td").first).to_have_text("0")
    await audit(nils, ".data")

    await button(nils, "Trekk deg").tap()
    await agree(nils)
    await expect(line(page, "Nils")).to_contain_text("Withdrawn")
    await expect(button(nils, "Meld deg på igjen")).to_be_visible()
    await button(page, "Draw the seating").tap()
    await button(page, "Start heat 2").tap()
    await expect(page.locator(".cup-heat")).to_contain_text("Latecomer")
    await expect(page.locator(".cup-heat")).not_to_contain_text("Nils")
    await button(page, "Settings").tap()
    await button(page, "End the tournament").tap()
    await agree(page)
    await expect(nils.locator(".cup-winner")).to_contain_text("vant")

    await link(page, "Print or download").tap()
    async with page.expect_download() as saving:
        await button(page, "Download as CSV").tap()
    assert (await (await saving.value).path()).read_bytes().decode() == await late.tournaments.csv(cup)
    await page.emulate_media(media="print")
    await page.set_viewport_size({"width": 700, "height": 1000})
    await expect(page.locator(":is(a, button):visible")).to_have_count(0)
    await expect(page.locator(".heat-table:visible")).to_have_count(8)
    await expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")
    await expect(page.get_by_role("columnheader", name="H2")).to_be_visible()


async def test_the_inbox_leads_to_each_table_and_an_admin_takes_over(visit, client, store):
    olga = client.sign_in((await add_player(store, "Olga"))[1]).tournaments
    cup = (await olga.create("Cup", private=True, time_limit_seconds=600, pause_seconds=600)).tournament_id
    ase, _ = await entrants(client, store, cup, NAMES[:2])
    page = await visit("/challenge", ase.token, **PHONE)
    await page.get_by_role("searchbox").fill("Whoever types is not interrupted")
    await has_inbox(page)
    await olga.draw_heat(cup)
    await olga.set_real_cards(cup, 1)
    await olga.start_heat(cup)
    await expect(notice(page)).to_contain_text("Go to table 1, with real cards")
    await expect(notice(page).get_by_role("link")).to_have_attribute("href", re.compile("^#/pad/"))
    await link(page, "Rules").tap()
    await expect(page.locator(".way-back")).to_contain_text(
        re.compile(r"Cup · Heat 1, table 1.*\d:\d\d left")
    )
    await link(page, "To the tournament").tap()
    await olga.set_result(cup, 1, 1, [10, 20])
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"Starts in \d+:\d\d"))

    # The heat starts by itself, takes the player from another page, and its time runs out.
    await link(page, "Rules").tap()
    await olga.update(cup, pause_seconds=1, time_limit_seconds=1)
    await expect(hand(page).first).to_be_visible()
    await expect(page.locator("h1 small")).to_have_text("Last round")

    async def has_heat_ended():
        return not (await olga.get(cup)).heats[-1].tables_playing

    # From the final score, the next heat takes the player along.
    last = page.url
    await olga.update(cup, pause_seconds=0)
    await olga.end_table(cup, 2, 1)
    await expect(link(page, "To the tournament")).to_be_visible()
    await eventually(has_heat_ended)
    await olga.start_heat(cup)
    await expect(page).not_to_have_url(last)
    await button(page, "Menu").tap()
    await expect(page.locator(".way-back")).to_contain_text("Heat 3, table 1")
    await go(page, "/")
    await expect(link(page, "Go to table")).to_be_visible()

    admin, token = await add_player(store, "Admin")
    await operating.set_role(store, admin.player_id)
    desk = await visit("/tournaments", token, **PHONE)
    await link(desk, "Open: Cup").tap()
    await button(desk, "Take over").tap()
    await agree(desk)
    await button(desk, "Settings").tap()
    await button(desk, "End the tournament").tap()
    await agree(desk)
    await notice(page).get_by_role("link", name="Your tournament is over").tap()
    await expect(page.locator(".cup-about")).to_contain_text("Organised by Admin")


async def test_a_heat_takes_a_player_from_another_game_once_that_is_over(visit, client, store, femhundre):
    olga = client.sign_in((await add_player(store, "Olga"))[1]).tournaments
    cup = (await olga.create("Cup")).tournament_id
    at = await scene(store, lambda view: not view.drawn)
    for token in at.tokens:
        await client.sign_in(token).tournaments.enter(cup)
    page = await visit(at.path, at.tokens[0], **PHONE)
    await expect(hand(page).first).to_be_visible()
    await has_inbox(page)
    await olga.start_heat(cup)
    await expect(notice(page)).to_contain_text("Against Bjørn")
    assert at.game_id in page.url
    await femhundre("abandon", at.game_id)
    await expect(page).not_to_have_url(re.compile(at.game_id))


async def test_settings_are_saved_and_many_heats_fit_a_phone(visit, client, store):
    token = (await add_player(store, "Olga"))[1]
    olga = client.sign_in(token).tournaments
    cup = (await olga.create("Cup", private=True)).tournament_id
    for name in NAMES[8:12]:
        await olga.add_entrant(cup, name)
    page = await visit(f"/tournament/{cup}", token, **PHONE, timezone_id="Europe/Oslo")
    await button(page, "Settings").tap()
    await page.get_by_label("Heats", exact=True).fill("6")
    await page.get_by_text("More choices").tap()
    await page.get_by_label("Tables of two").tap()
    start = datetime.now(ZoneInfo("Europe/Oslo")).replace(hour=19, minute=30) + timedelta(days=2)
    await page.get_by_label("Start the first heat").fill(f"{start:%Y-%m-%dT%H:%M}")
    await button(page, "Save").tap()
    await expect(page.get_by_role("timer")).to_contain_text("19:30")
    saved = (await olga.get(cup)).settings
    assert (saved.heats, saved.private, saved.start_time.seconds // 60) == (6, True, start.timestamp() // 60)

    for heat in range(1, 7):
        await olga.start_heat(cup)
        for number in 1, 2:
            await olga.set_result(cup, heat, number, [1000, -1000])
    await expect(page.locator(".cup-winner")).to_be_visible()
    assert await page.locator(".data").evaluate("(table) => table.scrollWidth <= table.clientWidth")


async def test_the_projector_shows_thirty_to_a_room_with_no_sign_in(visit, site, client, store):
    await site.stop()
    await site.start(access="members")
    token = (await add_player(store, "Olga"))[1]
    olga = client.sign_in(token).tournaments
    cup = (await olga.create("Klubbmesterskapet", time_limit_seconds=1800)).tournament_id
    for name in *NAMES[:28], "Anne Marie Olsen", "Anne Marie Lie":
        await olga.add_entrant(cup, name)
    desk = await visit(f"/tournament/{cup}", token, **PHONE)
    await button(desk, "Projector").tap()
    page = await visit(await desk.get_by_role("textbox").input_value())
    await expect(page.locator(".standings li")).to_have_count(30)
    await expect(page.get_by_text("A. M.")).to_have_text(["A. M. Olsen", "A. M. Lie"])

    await olga.start_heat(cup)
    await olga.set_result(cup, 1, 1, [40, 30, 20, 10])
    await expect(page.locator(".standings b").nth(1)).to_have_text("66.7")
    await expect(page.locator(".seating bdi")).to_have_count(30)
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"2\d:\d\d left"))
    for width, height in (1920, 1080), (1280, 720):
        await page.set_viewport_size({"width": width, "height": height})
        assert await out_of_view(page, ".projector :is(header > *, bdi, strong)") == []
        sizes = await page.locator("bdi").evaluate_all("all => all.map((e) => getComputedStyle(e).fontSize)")
        assert min(float(size.removesuffix("px")) for size in sizes) >= width / 55

    # With more it turns the page.
    await page.clock.install()
    await page.reload()
    await olga.add_entrant(cup, "Latecomer")
    await expect(page.locator(".standings h2")).to_contain_text("/ 2")
    await page.clock.fast_forward(10_000)
    await expect(page.locator(".standings li")).to_have_count(1)

    await close(desk)
    await button(desk, "Add by name").tap()
    await desk.get_by_label("Name", exact=True).fill("Latecomer")
    await button(desk, "Add").tap()
    await expect(desk.get_by_role("alert")).to_contain_text("You have added that name already")
    await close(desk)
    await button(desk, "Latecomer").tap()
    await button(desk, "Remove").tap()
    await agree(desk)
    await desk.get_by_text("Left without playing").tap()
    await button(desk, "Latecomer").tap()
    await button(desk, "Let back in").tap()
    await line(desk, "Latecomer").get_by_role("button").tap()
    await button(desk, "Erase the name").tap()
    await agree(desk)
    await expect(desk.get_by_text("Latecomer")).to_have_count(0)

    await button(desk, "Projector").tap()
    await button(desk, "Replace the link").tap()
    await agree(desk)
    await expect(page.get_by_role("alert").first).to_contain_text("There is no such tournament")
