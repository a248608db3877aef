"""A browser keeps nothing of a player who is signed out, here or from elsewhere."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, hand, token_of
from tests.browser.test_accounts import PHONE, heading
from tests.browser.test_own_player import is_still, new_tab
from tests.support import operating
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
async def kari(client):
    return await client.sign_up("Kari")


@pytest.fixture
async def playing(visit, kari):
    table = await kari.tables.create(bots=["easy"], private=True, start=True)
    page = await visit(f"/game/{table.game_id}", kari.token, **PHONE)
    await expect(hand(page)).to_have_count(7)
    await page.wait_for_function("() => localStorage['femhundre.cookie'] && localStorage['femhundre.hand']")
    return page


async def stored(page):
    keys = await page.evaluate("Object.keys(localStorage).concat(Object.keys(sessionStorage))")
    return {*keys, *(cookie["name"] for cookie in await page.context.cookies())}


async def holds_only(page, *keys):
    async def is_clean():
        return await stored(page) == set(keys)

    await eventually(is_clean)


@pytest.mark.parametrize("network", ["up", "down"])
async def test_signing_out_leaves_nothing_in_any_tab(playing, site, client, network, tmp_path):
    token, lobby = await token_of(playing), await new_tab(playing, site.url)
    await expect(lobby.get_by_label("Your name")).to_have_value("Kari")
    page = await new_tab(playing, f"{site.url}/#/rules")
    profile = page.get_by_role("link", name="Profile")
    await expect(profile).to_be_visible()
    await page.context.set_offline(network == "down")
    await profile.tap()
    if network == "up":
        await heading(page, "Your devices")
    await page.screenshot(path=tmp_path / "profile.png")
    await (
        page.get_by_role("button", name="Sign out").and_(page.get_by_text("Sign out", exact=True)).last.tap()
    )
    await button(page.get_by_role("dialog"), "Sign out").tap()
    for tab in (page, playing, lobby):
        await heading(tab, "Sign in")
        assert tab.url == f"{site.url}/#/sign-in"
        assert "Kari" not in await tab.content()
    await holds_only(page)

    await page.context.set_offline(False)
    await eventually(lambda: client.is_revoked(token))
    await lobby.goto(site.url)
    await expect(lobby.get_by_label("Your name")).not_to_have_value("Kari")


@pytest.mark.parametrize("how", ["signed out", "erased"])
async def test_a_browser_that_learns_of_it_from_the_server_keeps_nothing_either(
    playing, site, kari, store, how
):
    other = await new_tab(playing, f"{site.url}/#/erase")
    await expect(other.locator("main")).to_contain_text("Kari")
    if how == "erased":
        await operating.erase(store, (await kari.player()).player_id)
    else:
        await kari.replace_token()
    for tab in (playing, other):
        await heading(tab, "Your player is erased" if how == "erased" else "You have been signed out")
        assert "Kari" not in await tab.content()
    await holds_only(playing, "femhundre.signedOut")


async def test_a_token_that_the_store_has_never_seen_is_all_that_is_kept(playing, site, store):
    token = await token_of(playing)
    await site.stop()
    await store.call("RENAME", "fh:{players}:by-token", "fh:{players}:lost")
    await site.start()
    await heading(playing, "You have been signed out")
    kept = json.dumps(await playing.evaluate("({...localStorage})"))
    assert token in kept
    assert "Kari" not in kept
    assert "femhundre.hand" not in kept

    await store.call("RENAME", "fh:{players}:lost", "fh:{players}:by-token")
    await is_still(playing, site, "Kari")


async def test_the_back_button_opens_no_game_of_whoever_has_signed_out(playing, site):
    await playing.goto(f"{site.url}/#/profile")
    await heading(playing, "Your devices")
    await (
        playing.get_by_role("button", name="Sign out")
        .and_(playing.get_by_text("Sign out", exact=True))
        .last.tap()
    )
    await button(playing.get_by_role("dialog"), "Sign out").tap()
    await heading(playing, "Sign in")
    await playing.go_back()
    await expect(playing.get_by_label("Your name")).to_be_visible()
    assert playing.url == f"{site.url}/#/"
