"""The admins' page, by touch on a small phone."""

import pytest
from playwright.async_api import expect

from femhundre_client import Role
from tests.browser.clicks import button, hand
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.support import operating
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
NAME = "<b>Bo</b> Wwwwwwwwwwwwwwwwwwwwwwwwwwwww"
QR_IS_DRAWN = "() => document.querySelector('.qr-code')?.getContext('2d').getImageData(0, 0, 1, 1).data[3]"


async def test_an_admin_runs_the_club_from_a_phone(visit, site, client, store, tmp_path, audit):  # noqa: F811
    ase, bo, kari = [await client.sign_up(name) for name in ("Åse", NAME, "Kari")]
    await operating.set_role(store, (await ase.player()).player_id, Role.ROLE_ADMIN)
    table = await bo.tables.create(seats=2, private=True)
    await kari.tables.join(code=table.code)
    game = await bo.tables.start(table.table_id)

    member = await visit("/admin", token=bo.token, **PHONE)
    await expect(member.get_by_role("alert").first).to_have_text("This page is for the club's admins.")
    await expect(member.get_by_role("link", name="Admin")).to_have_count(0)
    await member.goto(f"{site.url}/#/game/{game.id}")
    await expect(hand(member)).to_have_count(7)

    page = await visit(token=ase.token, **PHONE)
    rows, dialog = page.get_by_role("listitem"), page.get_by_role("dialog").last

    async def look(name):
        await page.screenshot(path=tmp_path / f"{name}.png")
        await audit(page, ".admin")

    async def tab(name):
        await page.locator(".tabs").get_by_role("link", name=name).tap()
        await expect(page.locator(".tabs [aria-current]")).to_have_text(name)

    async def confirm(words):
        await page.locator("dialog footer").get_by_role("button", name=words).tap()

    await page.get_by_role("link", name="Admin").tap()
    await expect(rows).to_have_count(3)
    await look("members")
    await page.get_by_label("Search").fill("<B>")
    await expect(rows).to_have_count(1)
    await rows.get_by_role("button").tap()
    await look("member")
    await dialog.get_by_label("Reason").fill("Rude: <i>very</i>")
    await button(dialog, "Ban").tap()
    await confirm("Ban")
    await expect(member.get_by_text("Rude: <i>very</i>")).to_be_visible()
    await member.screenshot(path=tmp_path / "banned.png")
    await button(dialog, "Lift the ban").tap()
    await expect(dialog.get_by_label("Reason")).to_be_visible()
    await dialog.get_by_label("Name", exact=True).fill("Bodil")
    await button(dialog, "Rename").tap()
    await expect(dialog.get_by_role("heading")).to_have_text("Bodil")
    await button(dialog, "Sign-in link").tap()
    await confirm("Make the link")
    link = await dialog.get_by_role("textbox", name="Sign-in link").input_value()
    assert (await (await client.sign_in_with_link(link)).player()).name == "Bodil"
    await button(dialog, "Close").tap()

    await button(page, "Norsk").tap()
    await tab("Invitasjoner")
    await page.get_by_label("Personer").fill("30")
    await button(page, "Lag en invitasjon").tap()
    await expect(dialog.get_by_role("img")).to_be_visible()
    await eventually(lambda: page.evaluate(QR_IS_DRAWN))
    await look("invitation")
    await button(dialog, "Lukk").tap()
    await expect(rows).to_contain_text("Brukt 0 av 30")
    await look("invitations")
    await rows.get_by_role("button").tap()
    await confirm("Trekk tilbake")
    await expect(rows).to_contain_text("Trukket tilbake")

    await tab("Spill")
    await look("games")
    await rows.get_by_role("link").tap()
    await expect(page.get_by_text("Kari").first).to_be_visible()
    await expect(page.locator(".tabs")).to_have_count(0)
    await expect(hand(page)).to_have_count(0)
    await page.go_back()
    await rows.get_by_role("button").tap()
    await confirm("Avslutt spillet")
    await expect(rows.locator("a[href^='#/replay']")).to_be_visible()
    assert (await kari.game(game.id).view()).HasField("ended")

    await tab("Status")
    await expect(page.get_by_text("Spilltjenesten")).to_be_visible()
    await look("status")
    await tab("Logg")
    await expect(rows).to_have_count(7)
    await expect(rows.last).to_contain_text("Utestengt: Bodil")
    await look("log")
