"""An admin defines a season on a phone, and a member reads and downloads its standings."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.async_api import expect

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_services.operations.in_process import operator_client
from tests.browser.clicks import button
from tests.scoring.seasons.results import add_result
from tests.support import operating
from tests.support.games import add_player

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}


@pytest.mark.slow
async def test_a_season_is_made_read_downloaded_changed_and_deleted(visit, store):
    (kari, admin_token), (åse, token) = [await add_player(store, name) for name in ("=Kari", "<b>Åse</b>")]
    await operating.set_role(store, kari.player_id, ROLE_ADMIN)
    await add_result(store, (kari, 1505), (åse, -20), private=True)

    admin = await visit("/admin/seasons", admin_token, timezone_id="Europe/Oslo", **PHONE)
    await button(admin, "New season").tap()
    await admin.get_by_label("Name", exact=True).fill("Høst <i>2026")
    await admin.get_by_label("First day").fill("2026-08-15")
    await admin.get_by_label("Last day").fill("2026-08-01")
    await admin.get_by_label("Count private tables too").tap()
    await admin.get_by_label("Name", exact=True).press("Enter")
    await expect(admin.get_by_role("alert")).to_have_text("The last day is before the first.")
    await admin.get_by_label("Last day").fill("2026-11-30")
    await button(admin, "Save").tap()
    await expect(admin.get_by_role("listitem")).to_contain_text("Høst <i>2026")

    member = await visit("/leaderboard", token, locale="nb-NO", timezone_id="America/Los_Angeles", **PHONE)
    await member.get_by_role("link", name="Tabell: Høst <i>2026").tap()
    await expect(member.get_by_role("row").last).to_have_text("2. <b>Åse</b>0−201")
    for words in ("15. aug. 2026 til 30. nov. 2026", "Europe/Oslo", "Du er nr. 2."):
        await expect(member.get_by_role("main")).to_contain_text(words)
    assert await member.evaluate("document.documentElement.scrollWidth") <= 360
    async with member.expect_download() as download:
        await button(member, "Last ned som CSV").tap()
    saved = await asyncio.to_thread(Path(await (await download.value).path()).read_bytes)
    assert saved.startswith("\ufeffrank;name;wins;points;games;player_id\r\n1;'=Kari;1;1505;1;".encode())

    await button(admin, "Change: Høst <i>2026").tap()
    await expect(admin.get_by_label("Count private tables too")).to_be_checked()
    await admin.get_by_label("Count private tables too").tap()
    await button(admin, "Save").tap()
    await expect(admin.get_by_role("dialog")).to_have_count(0)
    await expect(member.get_by_role("main")).to_contain_text("Ingen spill teller")

    await admin.get_by_role("link", name="Log", exact=True).tap()
    await expect(admin.get_by_role("listitem").first).to_contain_text("Season changed: Høst <i>2026")
    await admin.go_back()
    await button(admin, "Change: Høst <i>2026").tap()
    await button(admin, "Delete").tap()
    await button(admin.get_by_role("dialog", name="Delete"), "Delete").tap()
    await expect(admin.get_by_role("main")).to_contain_text("no seasons yet")
    await expect(member.get_by_role("main")).to_contain_text("Denne sesongen finnes ikke")


@pytest.mark.slow
async def test_the_running_season_comes_first_and_is_read_in_the_readers_language(visit, store):
    (kari, _), (ola, _) = [await add_player(store, name) for name in ("Kari", "Ola")]
    await add_result(store, (kari, 505), (ola, -20))
    await operating.erase(store, ola.player_id)
    admin, now = operator_client(operating.process_on(store)).admin, datetime.now(UTC).year
    await admin.create_season("Now", "2026-08-15", f"{now + 1}-11-30")
    for year in range(now + 2, now + 6):
        await admin.create_season(str(year), f"{year}-01-01", f"{year}-12-31")
    page = await visit("/leaderboard", locale="en-US", **PHONE)
    await expect(page.locator("li strong")).to_have_text(["Now", str(now + 2), str(now + 3)])
    await button(page, "Show more").tap()
    await expect(page.locator("li strong")).to_have_count(5)
    await page.get_by_role("link", name="Now").tap()
    await expect(page.get_by_role("row").last).to_have_text("2. (erased)0−201")
    await expect(page.get_by_role("main")).to_contain_text("15 Aug 2026")
    await button(page, "Norsk").tap()
    async with page.expect_download() as download:
        await button(page, "Last ned som CSV").tap()
    assert b"2;(slettet);0;-20" in await asyncio.to_thread(
        Path(await (await download.value).path()).read_bytes
    )
