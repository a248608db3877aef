"""The ways into a game."""

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, game_id_of, hand, hand_names, token_of


async def test_one_click_starts_a_game_against_bots_which_the_lobby_then_lists(visit):
    page = await visit()
    await button(page, "Play against bots").click()
    await expect(button(page, "Draw a card")).to_be_visible()
    game_id = await game_id_of(page)
    await page.get_by_role("link", name="To the lobby").click()
    await page.get_by_role("link", name="Carry on").click()
    assert await game_id_of(page) == game_id


@pytest.mark.slow
async def test_a_link_carries_the_player_to_another_device_until_the_token_is_replaced(visit, site):
    first = await visit()
    await button(first, "Play against bots").click()
    await button(first, "Menu").click()
    await first.get_by_text("Carry on from another device").click()
    await button(first, "Make a link").click()
    link = await first.get_by_role("textbox", name="Your own link").input_value()
    second = await visit(link)
    await button(second, "Sign in").click()
    await expect(hand(second)).to_have_count(7)
    assert await hand_names(second) == await hand_names(first)
    assert await token_of(first) not in link
    third = await visit(link)
    await expect(third.get_by_role("alert").first).to_contain_text("It has been used")

    await first.goto(f"{site.url}/#/profile")
    await button(first, "Sign out other devices").click()
    await button(first.get_by_role("dialog"), "Sign out other devices").click()
    await expect(second.get_by_role("heading", name="You have been signed out")).to_be_visible()
    await first.get_by_label("Your name").fill("Bjørn")
    await button(first, "Save").click()
    await expect(first.get_by_role("alert")).to_have_text("Saved.")
    await first.get_by_role("link", name="History").click()
    await expect(first.get_by_role("heading", name="Bjørn")).to_be_visible()


@pytest.mark.slow
async def test_the_host_of_a_public_table_chooses_bots_rules_and_company(visit, site, client):
    await site.stop()
    await site.start(public_url="http://home.test:8080")
    host = await visit("/new")
    await host.get_by_label("Who may join").select_option("public")
    await button(host, "Open the table").click()
    link = await host.get_by_role("textbox", name="Invite link").input_value()
    assert link.startswith("http://home.test:8080/#/table/")

    guest = await visit()
    await guest.get_by_role("link", name="Go to table").click()
    await expect(guest.get_by_text("60 s a turn")).to_be_visible()
    await guest.get_by_label("Your name").fill("Bjørn")
    await button(guest, "Take a seat").click()
    await button(host, "Remove Bjørn").click()
    await expect(question := host.get_by_role("dialog", name="Remove Bjørn?")).to_contain_text("cannot come")
    await button(question, "Remove").click()
    await expect(guest.get_by_role("alert").first).to_have_text("The host has removed you from this table.")
    guest = await visit(host.url)

    await button(host, "Add a bot").first.click()
    await host.get_by_label("Level: ").select_option("BOT_LEVEL_EASY")
    await expect(guest.get_by_text("Easy", exact=True)).to_be_visible()
    await button(host, "Change").click()
    await host.get_by_text("Change the rules").click()
    await host.get_by_label("The whole pile is shown").check()
    await button(host, "Save").click()
    await button(host, "Fill with bots and start").click()
    setup = (await client.game(await game_id_of(host)).view()).setup
    assert ([seat.bot for seat in setup.seats], setup.rules.open_pile) == ([0, 1, 2, 2], True)


@pytest.mark.slow
async def test_a_practice_seed_gives_the_same_deal_again(visit, site):
    page, deals = await visit(), []
    for _ in range(2):
        await page.goto(f"{site.url}/#/new")
        await page.get_by_label("Who may join").select_option("practice")
        await page.get_by_label("Seed").fill("fjord")
        await button(page, "Open the table").click()
        await button(page, "Start the game").click()
        await expect(hand(page)).to_have_count(7)
        deals.append(await hand_names(page))
    assert deals[0] == deals[1]


@pytest.mark.slow
async def test_the_queue_reports_can_be_left_and_matches_two_browsers(visit):
    first, second = await visit(), await visit()
    await button(first, "Find a match").click()
    await expect(first.get_by_text("In the queue: 1")).to_be_visible()
    await button(first, "Cancel").click()
    for page in (first, second):
        await page.get_by_label("Let bots fill in").uncheck()
        await button(page, "Find a match").click()
    assert await game_id_of(first) == await game_id_of(second)


@pytest.mark.slow
async def test_the_browsers_language_is_used_until_another_is_chosen(visit):
    page = await visit(locale="nb-NO")
    await page.get_by_label("Bordkode").fill("cccc cccc")
    await button(page, "Bli med").click()
    await expect(page.get_by_text("Dette bordet finnes ikke")).to_be_visible()
    await page.get_by_role("link", name="Regler").click()
    await expect(page.get_by_role("heading", name="Hele kastehaugen")).to_be_visible()
    await button(page, "English").click()
    await page.reload()
    await expect(page.get_by_role("heading", name="The whole pile")).to_be_visible()
    await expect(page.locator("html")).to_have_attribute("lang", "en")
