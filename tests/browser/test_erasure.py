"""Downloading and erasing in the page, on a small phone."""

import json

import pytest
from playwright.async_api import expect

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_services.store.shared.players import Players
from tests.browser.clicks import button
from tests.browser.test_accounts import PHONE, heading
from tests.support import operating
from tests.support.erasing import NAMES, player_with_a_past
from tests.support.games import add_player

pytestmark = pytest.mark.slow


async def downloaded(page, words):
    async with page.expect_download() as download:
        await button(page, words).tap()
    return json.loads((await (await download.value).path()).read_bytes())


async def test_a_player_is_erased_only_by_the_typed_word_and_the_table_sees_it(
    visit, site, client, store, tmp_path
):
    past = await player_with_a_past(store)
    await client.sign_in(past.token).set_password("gunn", "correct horse")
    other = await visit(f"/game/{past.live.id}", past.tokens[0], locale="nb-NO", **PHONE)
    await expect(other.locator("body")).to_contain_text(NAMES[1])
    page = await visit("/profile", past.token, **PHONE)
    assert len((await downloaded(page, "Download your data"))["endedGames"]) == 2
    await page.screenshot(path=tmp_path / "profile.png")

    await operating.ban(store, past.id)
    await page.goto(f"{site.url}/#/")
    await page.get_by_role("link", name="Erase your player").tap()
    # The label differs until the replica has heard of the ban, which the inbox may tell first.
    await page.get_by_label("password").fill("correct horse")
    await page.get_by_label("Type ERASE").fill("e")
    await button(page, "Erase for good").tap()
    await expect(page.get_by_role("alert").last).to_have_text("Type ERASE to confirm")
    assert not await Players(store).erased_ids()
    await button(page, "Norsk").tap()
    await page.get_by_label("Skriv SLETT").fill("Slett ")
    await page.screenshot(path=tmp_path / "erase.png", full_page=True)
    await button(page, "Slett for godt").tap()
    await heading(page, "Spilleren din er slettet")
    assert NAMES[1] not in await page.evaluate("JSON.stringify(localStorage)")

    await expect(other.locator("body")).to_contain_text("(slettet)")
    await expect(other.locator("body")).not_to_contain_text(NAMES[1])
    await other.screenshot(path=tmp_path / "table.png")


async def test_an_admin_downloads_and_erases_a_member(visit, store, tmp_path):
    admin, token = await add_player(store, "Admin")
    member, _ = await add_player(store, NAMES[0])
    await operating.set_role(store, admin.player_id, ROLE_ADMIN)
    page = await visit("/admin", token, **PHONE)
    await button(page, f"Manage: {NAMES[0]}").tap()
    assert (await downloaded(page, "Download data"))["playerId"] == member.player_id
    await button(page, "Erase").tap()
    await page.get_by_label("Type ERASE").fill("erase")
    await page.screenshot(path=tmp_path / "admin.png")
    await button(page, "Erase for good").tap()
    await expect(page.get_by_role("dialog")).to_contain_text("The player is erased.")
    await button(page, "Close").tap()
    await expect(page.locator("body")).not_to_contain_text(NAMES[0])
