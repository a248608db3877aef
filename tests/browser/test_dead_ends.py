"""Wherever the page says no, it says why and how to go on. On a small phone."""

import re
from datetime import timedelta

import pytest
from playwright.async_api import expect

from femhundre.v1.table_pb2 import Table
from femhundre_log.files.erased import erase_occupant
from femhundre_services.lobby.tables.ended import new_game_id
from tests.browser.clicks import button
from tests.browser.test_accounts import heading, submit_password
from tests.support import operating
from tests.support.games import GameBuilder, add_player

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}


def alert(page, words):
    return expect(page.get_by_role("alert").filter(has_text=words)).to_have_count(1)


async def test_a_guest_finds_the_way_to_their_account_and_its_password(visit, client, tmp_path):
    kari, guest = await client.sign_up("Kari"), await client.sign_up("Gjest")
    await kari.set_password("kari", "correct horse")
    page = await visit(token=guest.token, **PHONE)
    await expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    await page.get_by_label("Table code").fill("K7QF-2MXW")
    await button(page, "Join").tap()
    await alert(page, "There is no such table")
    await expect(page.get_by_label("Table code")).to_have_value("K7QF-2MXW")
    await page.get_by_label("Your name").fill("Kari (bot)")
    await page.get_by_label("Table code").press("Enter")
    await alert(page, "A name may not hold (bot)")
    await page.screenshot(path=tmp_path / "home.png", full_page=True)

    await page.get_by_role("link", name="Profile").tap()
    await page.locator("[autocomplete=username]").fill("k")
    await page.locator("[autocomplete=new-password]").fill("correct horse")
    await button(page, "Set a password").tap()
    await alert(page, "A user name must have 3 to 64 characters.")
    await submit_password(page, "new", "correct horse", "Set a password")
    await alert(page, "If it is yours, choose Sign in.")
    await page.screenshot(path=tmp_path / "profile.png", full_page=True)
    await page.get_by_role("link", name="Sign in").tap()
    await heading(page, "Sign in")
    await submit_password(page, "current", "correct horse", "Sign in")
    await expect(page.get_by_role("dialog")).to_contain_text("The guest's games and rating do not follow you")
    await button(page.get_by_role("dialog"), "Sign in").tap()
    await expect(page.get_by_label("Your name")).to_have_value("Kari")

    await page.get_by_role("link", name="Profile").tap()
    await page.locator("[autocomplete=current-password]").fill("wrong horse")
    await submit_password(page, "new", "a new password", "Change password")
    await alert(page, "The current password is wrong.")


async def test_links_work_as_they_arrive_and_a_spent_one_says_whom_to_ask(
    visit, site, client, store, tmp_path
):
    kari, ola = await client.sign_up("Kari"), await client.sign_up("Ola")
    await kari.set_password("kari", "correct horse")
    table = await ola.tables.create(private=True)
    page = await visit(f"{site.url}/%23/join/{table.code}/?utm_source=x", **PHONE)
    await page.get_by_role("link", name="Already have a user name?").tap()
    await submit_password(page, "current", "correct horse", "Sign in")
    await heading(page, "Waiting to start")
    await page.goto(f"{site.url}/#/rules?jokers=3?utm_source=x).")
    await expect(page).to_have_url(f"{site.url}/#/rules?jokers=3&utm_source=x")

    await site.stop()
    await site.start(access="members")
    page, (_, code) = await visit("/sign-in", **PHONE), await operating.invite(store)
    for ending in ("?utm_source=nyhetsbrev", ")", "/", "%C2%BB.", ".Velkommen", "%"):
        await page.goto(f"{site.url}/#/invite/{code}{ending}")
        await expect(page).to_have_url(f"{site.url}/#/invite/{code}")
    await heading(page, "You are invited")
    player_id = (await (await client.sign_up("Bo", invitation=code)).player()).player_id
    await page.reload()
    await alert(page, "It has been used up. Ask whoever sent it, or the club's organiser")
    await page.screenshot(path=tmp_path / "spent.png")
    _, code = await operating.issue_link(store, player_id, timedelta())
    await page.goto(f"{site.url}/#%2Flink%2F{code}")
    await alert(page, "It has expired. Ask the organiser for a new one.")
    await page.goto(f"{site.url}/#/carry/{player_id}-{'0' * 32}")
    await alert(page, "Make a new one under Profile")
    await page.goto(f"{site.url}/#/nothing/here")
    await alert(page, "There is no such page")


async def test_an_only_admin_finds_a_stuck_game_ends_it_and_all_are_told(visit, site, store, tmp_path):
    (ase, token), (bo, _), (gone, _) = [await add_player(store, name) for name in ("Åse", "Bo", "Gone")]
    await operating.set_role(store, ase.player_id)
    erase_occupant(gone)
    table = Table(table_id="a" * 32, code="K7QF-2MXW")
    stuck = GameBuilder([ase, bo, gone], game_id=new_game_id(table)).begun_ago(3600)
    scored = GameBuilder(8).play(until=lambda game: game.state.history)
    assert min(scored.game.state.totals) < 0
    for game in (stuck, scored):
        await game.store(store)
    page = await visit("/admin", token, **PHONE)
    rows, dialog = page.get_by_role("listitem"), page.get_by_role("dialog").last
    await button(page, "Manage: Bo").tap()
    await button(dialog, "Sign-in link").tap()
    await expect(dialog).to_contain_text("Resign that game, or end it under Games.")
    await page.screenshot(path=tmp_path / "ways.png")

    await page.goto(f"{site.url}/#/admin/games")
    await expect(rows).to_have_count(2)
    await expect(row := rows.filter(has_text="Standing still")).to_contain_text("Åse, Bo, (erased)")
    await expect(row).to_contain_text("Waiting for")
    await expect(rows.first).to_contain_text("−")
    await page.screenshot(path=tmp_path / "games.png", full_page=True)
    await row.get_by_role("button").tap()
    await button(dialog, "End the game").tap()
    await expect(rows.last).to_contain_text("Ended by the organiser")
    await expect(page.locator(".strip")).to_contain_text("The organiser ended your game.")
    await page.goto(f"{site.url}/#/admin/log")
    await expect(rows).to_contain_text("Game ended: Åse, Bo, (erased)")

    for link in (f"join/{table.code}", f"table/{table.table_id}"):
        await page.goto(f"{site.url}/#/{link}")
        await expect(page).to_have_url(f"{site.url}/#/game/{stuck.id}")
    await expect(dialog).to_contain_text("The organiser ended this game. Nobody won")
    await expect(dialog.locator(".ranking li")).to_have_count(3)
    await expect(dialog.locator(".place")).to_have_count(0)
    await page.screenshot(path=tmp_path / "ended.png")
    await page.goto(f"{site.url}/#/history")
    await expect(rows).to_contain_text("Ended by the organiser")
    await button(page, "Norsk").tap()
    await expect(rows).to_contain_text("Åse, Bo, (slettet)")
    await page.screenshot(path=tmp_path / "history.png", full_page=True)
    assert (await rows.locator("strong").bounding_box())["width"] > 120

    await page.goto(f"{site.url}/#/watch/{scored.id}")
    await button(page, "Poeng").tap()
    await expect(dialog.get_by_role("table")).to_contain_text("−")
    assert not re.search(r"-\d", await page.locator("body").text_content())
