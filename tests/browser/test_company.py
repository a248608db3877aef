"""Players who go away, and table talk, by touch on a small phone."""

import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, hand
from tests.browser.scenes import scene
from tests.browser.site import Site

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture
async def site(settings):
    async with AsyncExitStack() as running:
        site = Site(settings(away_after=3), running)
        await site.start()
        yield site


async def leaves_the_table_in_view(page, news):
    note, seats, stacks = [await page.locator(each).bounding_box() for each in (news, ".seats", ".stacks")]
    assert note["y"] >= seats["y"] + seats["height"]
    assert note["x"] >= stacks["x"] + stacks["width"]


async def test_a_guest_hands_the_seat_of_a_host_who_has_left_to_a_bot(visit, store):
    game = await scene(store, lambda view: view.turns == 0)
    guest = await visit(game.path, game.tokens[1], **PHONE)
    before = await hand(guest).first.bounding_box()
    await expect(guest.get_by_text("Åse is away.")).to_be_visible()
    await expect(guest.get_by_role("list", name="Seats")).to_contain_text("Away")
    assert await hand(guest).first.bounding_box() == before
    await button(guest, "Menu").tap()
    await expect(button(guest, "Let a bot play for Åse")).to_be_visible()
    await guest.keyboard.press("Escape")

    visitor = await visit(game.path, game.tokens[0])
    await expect(guest.get_by_role("list", name="Seats")).not_to_contain_text("Away")
    await visitor.close()

    await button(guest, "Let a bot play until they return").tap()
    await expect(guest.locator(".own.to-move")).to_be_visible()
    host = await visit(game.path, game.tokens[0])
    await button(host, "Take my seat back").click()
    await expect(guest.get_by_role("list", name="Seats")).not_to_contain_text("Away")
    await leaves_the_table_in_view(guest, ".announcements .notice")


async def test_away_can_be_read_at_a_full_table(visit, store):
    game = await scene(store, lambda view: True, seats=8)
    page = await visit(game.path, game.tokens[0], **PHONE)
    await expect(page.locator(".seats .absent")).to_have_count(7)
    for mark in await page.locator(".seats .absent").all():
        await expect(mark).to_be_in_viewport(ratio=0.99)


async def test_phrases_are_translated_text_stays_text_and_a_player_can_be_muted(visit, store):
    game = await scene(store, lambda view: view.turns == 0, private=True)
    speaker = await visit(game.path, game.tokens[0], **PHONE)
    hearer = await visit(game.path, game.tokens[1], locale="nb-NO", **PHONE)
    before = await hand(hearer).first.bounding_box()
    await button(speaker, "Talk").tap()
    await button(speaker, "Good luck!").tap()
    await expect(hearer.locator(".bubbles")).to_contain_text("Lykke til!")
    await leaves_the_table_in_view(hearer, ".bubbles")

    text = "<img src=x onerror=alert(1)> " + "ø" * 60
    await button(speaker, "Talk").click()
    await speaker.get_by_label("Message").fill(text)
    await speaker.keyboard.press("Enter")
    await expect(hearer.locator(".bubbles")).to_contain_text(text)
    await expect(speaker.get_by_label("Message")).to_have_value("")
    assert await hand(hearer).first.bounding_box() == before

    await hearer.reload()
    await button(hearer, "Prat").tap()
    said = hearer.get_by_role("log", name="Prat ved bordet")
    await expect(said).to_contain_text(text)
    await hearer.get_by_text("Demp", exact=True).tap()
    await hearer.get_by_label("Demp Åse").check()
    await expect(said).not_to_contain_text("Åse")
    await hearer.reload()
    await expect(hearer.locator(".announcements")).to_have_text("Du har dempet Åse.")
    await expect(button(hearer, "Prat")).to_have_css("text-decoration-line", "line-through")

    # All in one task, so that the server cannot have answered in between.
    await speaker.get_by_label("Message").evaluate("""(field) => {
      for (const text of ["one", "two", "three"]) {
        field.value += text;
        field.dispatchEvent(new Event("input"));
        if (text !== "three") field.form.requestSubmit();
      }
    }""")
    await expect(speaker.locator(".remarks")).to_contain_text(re.compile("Åse one.*Åse two$"))
    await expect(speaker.get_by_label("Message")).to_have_value("three")


async def test_a_long_name_leaves_room_for_what_is_said(visit, store, client, monkeypatch, tmp_path):
    monkeypatch.setattr("tests.browser.scenes.NAMES", ("Anne Margrethe Kristoffersen Solbakken", "Bjørn"))
    game = await scene(store, lambda view: view.turns == 0, private=True)
    page = await visit(game.path, game.tokens[1], locale="nb-NO", **PHONE)
    await expect(hand(page)).to_have_count(7)
    await client.sign_in(game.tokens[0]).game(game.game_id).say(text := "Jeg er straks tilbake, vent litt")
    await expect(page.locator(".bubbles").get_by_text(text)).to_be_in_viewport(ratio=0.99)
    await page.screenshot(path=tmp_path / "remark.png")


async def test_a_guest_starts_the_table_of_a_host_who_has_left(visit, client):
    host, guest = await client.sign_up("Åse"), await client.sign_up("Bjørn")
    table = await host.tables.create(seats=3, private=True)
    page = await visit(f"/join/{table.code}", guest.token, **PHONE)
    await expect(page.get_by_role("listitem").filter(has_text="Åse").first).to_contain_text("Away")
    await page.locator("footer button.primary").tap()
    await page.wait_for_url("**/game/*")
