"""What several people on small phones see of each other."""

import pytest
from playwright.async_api import expect

from femhundre_engine import Rules
from femhundre_log.files.names import LOOK_ALIKES
from femhundre_log.wire.codec import encode_rules
from tests.accounts.members.test_names import LINE_UPS
from tests.browser.clicks import button, game_id_of, hand
from tests.support.games import GameBuilder, add_player

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


async def announced(page, text):
    await expect(page.locator(".announcements[aria-live]")).to_contain_text(text)


@pytest.mark.slow
async def test_the_page_tells_names_apart_just_as_python_does(visit):
    script = """async (lineUps) => {
      const { LOOK_ALIKES, withSeatNames } = await pageModule("core/api/names");
      const seats = lineUps.map((names) => withSeatNames("seats", names.map((name) => ({ name }))));
      return [LOOK_ALIKES, seats.map((each) => each.map(({ name }) => name))];
    }"""
    answer = await (await visit("/rules")).evaluate(script, [names for names, _ in LINE_UPS])
    assert answer == [LOOK_ALIKES, [shown for _, shown in LINE_UPS]]


@pytest.mark.slow
async def test_the_clock_follows_the_kind_of_table_until_the_host_chooses_one(visit):
    page = await visit("/new")
    kind, clock = page.get_by_label("Who may join"), page.locator("[name=turnSeconds]")
    await kind.select_option("public")
    await expect(clock).to_have_value("60")
    await clock.select_option("30")
    for choice in ("private", "practice", "public"):
        await kind.select_option(choice)
        await expect(clock).to_have_value("30")


@pytest.mark.slow
async def test_comings_and_goings_are_announced_at_the_table_and_in_the_game(visit, site, client):
    host, other, third = [await client.sign_up(name) for name in ("Åse", "kari", "Dag")]
    table = await host.tables.create(seats=4, private=True)
    page = await visit(**PHONE)
    await page.get_by_label("Your name").fill("Kari")
    await page.get_by_label("Table code").fill("hello")
    await button(page, "Join").tap()
    await expect(page.get_by_role("alert").first).to_contain_text("The table code is not valid")
    await page.get_by_label("Table code").fill(link := f"{site.url}/#/join/{table.code}")
    await page.keyboard.press("Enter")  # A second tap so soon would count as a double tap.
    await expect(button(page, "Leave")).to_be_visible()
    await other.tables.join(code=table.code)
    await announced(page, "kari (3) joined.")
    await third.tables.join(code=table.code)
    removed = await visit(link, token=third.token, locale="nb-NO", **PHONE)
    await expect(button(removed, "Forlat bordet")).to_be_visible()
    await host.tables.clear_seat(table.table_id, 3)
    await announced(page, "The host removed Dag.")
    await expect(page.get_by_role("listitem").filter(has_text="Your seat")).to_contain_text("Kari (2)")
    for level in ("easy", "sharp"):
        await host.tables.add_bot(table.table_id, level, seat=3)
        await announced(
            page, "Askeladden " + ("joined." if level == "easy" else "now plays at the level Sharp.")
        )
    await expect(removed.get_by_role("alert").first).to_have_text("Verten har fjernet deg fra dette bordet.")
    await host.tables.update(table.table_id, rules=Rules(target=50))
    await announced(page, "The rules are now: 4 seats · First to 50")
    await host.tables.leave(table.table_id)
    await announced(page, "Åse left.You are now the host.")

    await button(page, "Fill with bots and start").tap()
    game = other.game(await game_id_of(page))
    await expect(hand(page)).to_have_count(7)
    await game.hand_seat_to_bot(2)
    await announced(page, "A bot plays for kari (3).")
    await game.return_to_seat()
    await announced(page, "kari (3) is back.")
    await page.goto(link)
    await page.wait_for_url(f"**/game/{game.id}")


@pytest.mark.slow
async def test_only_the_player_whom_the_host_was_asked_about_is_removed(visit, client):
    host, first, second = [await client.sign_up(name) for name in ("Åse", "Bjørn", "Dag")]
    table = await host.tables.create(seats=2, private=True)
    await first.tables.join(code=table.code)
    page = await visit(f"/table/{table.table_id}", host.token, **PHONE)
    await button(page, "Remove Bjørn").click()
    await first.tables.leave(table.table_id)
    await second.tables.join(code=table.code)
    await announced(page, "Dag joined.")
    await button(page.get_by_role("dialog"), "Remove").click()
    await button(page, "Start the game").click()
    await expect(page.get_by_role("list", name="Seats")).to_contain_text("Dag")


@pytest.mark.slow
async def test_a_rematch_is_offered_on_the_final_score_and_can_be_declined(visit, store):
    people, tokens = zip(*[await add_player(store, name) for name in ("Kari", "Kari", "Dag")], strict=True)
    built = GameBuilder(list(people), rules=encode_rules(Rules(target=50)), private=True).play()
    await built.store(store)
    asker, second, third = pages = [await visit(f"/game/{built.id}", token, **PHONE) for token in tokens]

    def news(page):
        return page.get_by_role("dialog").get_by_role("status")

    await button(third, "Close").tap()
    place = await button(second, "Rematch").bounding_box()
    await button(asker, "Rematch").tap()
    await expect(news(asker)).to_have_text("Waiting for Kari (2) and Dag.")
    await expect(news(second)).to_have_text("Kari (1) wants a rematch. Waiting for Dag.")
    assert await button(second, "Accept").bounding_box() == place
    await button(second, "Accept").tap()
    await button(third, "Decline").tap()
    await expect(news(asker)).to_contain_text("Dag declined. Go to the table to start with a bot")
    await expect(news(second)).to_contain_text("Kari (1) can start with a bot, or with fewer seats.")
    await button(third, "Accept").tap()
    for page in pages:
        await page.wait_for_url(lambda url: built.id not in url)
    assert len({await game_id_of(page) for page in pages}) == 1
