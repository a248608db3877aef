"""Passwords, devices, invitations and bans in the page, on a small phone."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from femhundre_client import Client, Role
from femhundre_services.operations.in_process import operator_client
from tests.browser.clicks import button, hand
from tests.support import operating
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}


def heading(page, name):
    return expect(page.get_by_role("heading", name=name)).to_be_visible()


async def submit_password(page, kind, password, words):
    await page.locator("[autocomplete=username]").fill("kari")
    await page.locator(f"[autocomplete={kind}-password]").fill(password)
    await button(page, words).tap()


async def test_a_member_is_invited_sets_a_password_moves_and_is_banned(visit, site, store, tmp_path):
    await site.stop()
    await site.start(access="members")
    invited = await operator_client(operating.process_on(store)).admin.invite(uses=2, page_url=site.url)
    first = await visit(**PHONE)
    await heading(first, "For members only")
    await first.screenshot(path=tmp_path / "members.png")
    await first.goto(invited.link.url)
    await first.get_by_label("Your name").fill("Kari")
    await button(first, "Become a member").tap()
    await button(first, "Play against bots").tap()
    await expect(hand(first)).to_have_count(7)
    game = first.url
    await first.goto(f"{site.url}/#/profile")
    await submit_password(first, "new", "password", "Set a password")
    await expect(first.get_by_role("alert")).to_contain_text("too easy to guess")
    await submit_password(first, "new", "correct horse", "Set a password")
    await heading(first, "Change password")

    second = await visit(game, **PHONE)
    await submit_password(second, "current", "wrong horse", "Sign in")
    await expect(second.get_by_role("alert")).to_have_text("The user name or the password is wrong.")
    await submit_password(second, "current", "correct horse", "Sign in")
    await expect(hand(second)).to_have_count(7)
    assert await second.get_by_text("the password is wrong").count() == 0

    await first.reload()
    await expect(first.get_by_role("listitem")).to_have_count(2)
    await first.screenshot(path=tmp_path / "profile.png", full_page=True)
    await first.get_by_role("listitem").last.get_by_role("button").tap()
    await button(first.get_by_role("dialog"), "Sign out").tap()
    await heading(second, "You have been signed out")

    async with Client(site.target) as client:
        player_id = (await (await client.sign_in_with_password("kari", "correct horse")).player()).player_id
    _, link = await operating.issue_link(store, player_id, timedelta(hours=1))
    await second.goto(f"{site.url}/#/link/{link}")
    await expect(second.get_by_text("signs in one device")).to_be_visible()
    await button(second, "Sign in").tap()
    await submit_password(second, "new", "a new password", "Change password")
    await expect(second.get_by_role("alert")).to_have_text(
        "Your password is changed. You can now sign in anywhere as kari. Your other devices are signed out."
    )
    await first.goto(game)
    await heading(first, "You have been signed out")

    await second.goto(game)
    await expect(hand(second)).to_have_count(7)
    await operating.ban(store, player_id)
    await heading(second, "You are banned")
    await button(second, "Sign out").tap()
    await button(second.get_by_role("dialog"), "Sign out").tap()
    await heading(second, "Sign in")


async def test_a_player_with_a_game_is_offered_a_password_and_can_sign_out(visit, client):
    kari, program = await client.sign_up("Kari"), await client.sign_up("Ola", bot=True)
    table = await kari.tables.create(seats=2)
    await program.tables.join(table.table_id)
    await kari.tables.start(table.table_id)
    page = await visit(token=kari.token, **PHONE)
    await expect(page.get_by_text("Ola (bot)").first).to_be_visible()
    await page.get_by_role("link", name="Set a password").tap()
    await page.get_by_role("listitem").filter(has_text="This device").get_by_role("button").tap()
    await button(page.get_by_role("dialog"), "Sign out").tap()
    await heading(page, "Sign in")
    await page.reload()
    await heading(page, "Sign in")

    async def is_revoked():
        return len((await kari.account()).devices) == 1

    await eventually(is_revoked)


async def test_the_profile_shows_pending_links_and_what_a_device_may_do(visit, client, store, tmp_path):
    kari = await client.sign_up("Kari")
    await operating.issue_link(store, (await kari.player()).player_id, timedelta(hours=1))
    first = await visit("/profile", kari.token, **PHONE)
    await expect(first.get_by_text("A link from the operator can sign one device in")).to_be_visible()
    await first.get_by_text("Carry on from another device").tap()
    await button(first, "Make a link").tap()
    link = await first.get_by_role("textbox", name="Your own link").input_value()
    await first.screenshot(path=tmp_path / "owner.png", full_page=True)

    second = await visit(link, locale="nb-NO", **PHONE)
    await button(second, "Logg inn").tap()
    await second.get_by_role("link", name="Profil").tap()
    await expect(second.get_by_text("som andre kan ha brukt")).to_be_visible()
    await expect(second.get_by_role("button", name="Logg ut")).to_have_count(1)
    await second.screenshot(path=tmp_path / "limited.png", full_page=True)

    await submit_password(first, "new", "correct horse", "Set a password")
    await heading(first, "Change password")
    await expect(first.get_by_text("A link from the operator")).to_have_count(0)


async def test_a_token_in_the_address_signs_nobody_in_and_is_taken_out(visit, client):
    kari = await client.sign_up("Kari")
    page = await visit(f"/carry/{kari.token}")
    await expect(page.get_by_text("make your own under Profile")).to_be_visible()
    assert kari.token not in page.url
    assert len((await kari.account()).devices) == 1


async def test_the_admin_is_told_that_a_ban_withdrew_the_invitation(visit, site, client, store, tmp_path):
    ase = await client.sign_up("Åse")
    await operating.set_role(store, (await ase.player()).player_id, Role.ROLE_ADMIN)
    await site.stop()
    await site.start(access="members")
    made = await ase.admin.invite(uses=5)
    await client.sign_up("Bo", invitation=made.link.url)
    page = await visit("/admin", ase.token, **PHONE)
    await button(page, "Manage: Bo").tap()
    await button(page, "Ban").tap()
    await button(page.locator("dialog footer"), "Ban").tap()
    told = page.get_by_text(f"({made.invitation.invitation_id}) is withdrawn")
    await expect(told).to_be_visible()
    await page.screenshot(path=tmp_path / "ban.png")


async def test_a_person_can_ask_to_meet_programs(visit, client):
    program = await client.sign_up("Ola", bot=True)
    page = await visit(**PHONE)
    await page.get_by_label("Meet other people's programs").check()
    await page.locator("form", has_text="Meet other").get_by_role("button").tap()
    await program.find_match(sizes=[2])
    await expect(page.get_by_text("Ola (bot)").first).to_be_visible()
