"""Whatever concerns a player reaches them on any page, and they can challenge and block."""

import re

import pytest
from playwright.async_api import expect

from femhundre_client import Role
from femhundre_engine import Rules
from femhundre_log.wire.codec import encode_rules
from tests.browser.clicks import button, hand, out_of_view, small_phones
from tests.browser.scenes import scene
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.browser.test_connection import refuse_sockets, relay  # noqa: F401
from tests.client.seating import against_a_bot
from tests.support import operating
from tests.support.games import add_player
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True, "is_mobile": True}
# As a call does that was under way when its player was erased.
REPORT_A_REFUSED_TOKEN = """async () => {
  const { ApiError } = await pageModule("core/api/errors");
  (await pageModule("core/ui/notice")).report(new ApiError({ reason: "TOKEN_INVALID" }));
}"""


def notice(page):
    return page.locator(".strip")


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


async def go(page, path):
    await page.evaluate("path => location.hash = path", path)


async def has_inbox(page):
    await eventually(lambda: page.evaluate("localStorage['femhundre.inboxCursor']"))


async def id_of(player):
    return (await player.player()).player_id


async def admin(client, store):
    organiser, token = await add_player(store, "Organiser")
    await operating.set_role(store, organiser.player_id, Role.ROLE_ADMIN)
    return client.sign_in(token).admin


async def test_a_notice_leads_from_any_page_to_a_game_and_is_never_in_the_way(visit, store, client):
    ended = await scene(store, lambda view: view.over, moves=None, rules=encode_rules(Rules(target=50)))
    ase, bjorn = map(client.sign_in, ended.tokens)
    page = await visit(ended.path, ase.token, **PHONE)
    await button(page, "Rematch").tap()
    await expect(button(page, "Withdraw")).to_be_visible()
    await link(page, "Review").tap()
    await expect(page).to_have_title(re.compile("Replay"))
    rematch = await bjorn.game(ended.game_id).rematch()
    await expect(notice(page)).to_contain_text(re.compile("Your game has begun.* Against Bjørn"))
    await notice(page).get_by_role("link").tap()
    await expect(hand(page)).to_have_count(7)
    await expect(page).to_have_url(re.compile(rematch.game_id))

    # A finger rests on the bar while another game comes to wait for the player.
    await page.mouse.move(150, 20)
    await page.mouse.down()
    other = await against_a_bot(ase)
    await expect(page).to_have_title(re.compile(r"^\(1\) "))
    await page.evaluate("new Promise((later) => setTimeout(later, 1100))")  # Two stages of a notice.
    await expect(notice(page)).to_have_count(0)
    await page.mouse.up()
    await expect(notice(page)).to_have_class(re.compile("ready"))
    await expect(notice(page)).not_to_contain_text("+")
    async for size in small_phones(page):
        strip, board = await notice(page).bounding_box(), await page.locator(".board").bounding_box()
        assert strip["y"] + strip["height"] <= board["y"], size
        assert not await out_of_view(page, ".bar button:last-child"), size
    await button(page, "Menu").tap()
    await button(page, "Dismiss the notice").tap()
    await expect(notice(page)).to_have_count(0)

    # The page is closed while the organiser ends the game.
    address = page.url
    await page.goto("about:blank")
    await (await admin(client, store)).abandon(other.id)
    await page.goto(address.partition("#")[0] + "#/rules")
    await expect(notice(page)).to_contain_text("The organiser ended your game.")


async def test_a_notice_leads_to_an_offered_rematch_and_to_a_seat_that_a_bot_has(visit, store, client):
    ended = await scene(store, lambda view: view.over, moves=None, rules=encode_rules(Rules(target=50)))
    ase, bjorn = map(client.sign_in, ended.tokens)
    page = await visit("/rules", ase.token, **PHONE)
    await has_inbox(page)
    offered = await bjorn.game(ended.game_id).rematch()
    await expect(notice(page)).to_contain_text("Bjørn wants a rematch.")
    await notice(page).get_by_role("link").tap()
    await button(page, "Take a seat").tap()
    await expect(hand(page)).to_have_count(7)

    await go(page, "/rules")
    game = await ase.tables.wait_for_game(offered.table_id)
    await game.hand_seat_to_bot((await game.view()).seat)
    await expect(notice(page)).to_contain_text("A bot has your seat. Against Bjørn.")
    await notice(page).get_by_role("link").tap()
    await expect(page).to_have_url(re.compile(game.id))


async def test_the_inbox_leaves_out_the_game_on_the_screen_and_then_tells_only_what_was_not_seen(
    visit, store, client
):
    def lists_the_game():
        return page.evaluate("id => localStorage['femhundre.inbox'].includes(id)", at.game_id)

    async def is_left_out():
        return not await lists_the_game()

    async def take_turn(player):
        await (game := player.game(at.game_id)).move("draw")
        await game.move(f"discard {(await game.view()).hand[0]}")

    at = await scene(store, lambda view: not view.drawn)
    ase, bjorn = map(client.sign_in, at.tokens)
    page = await visit(at.path, ase.token, **PHONE)
    await has_inbox(page)
    await eventually(is_left_out)
    await take_turn(ase)
    await take_turn(bjorn)
    await expect(page.locator(".game")).to_have_attribute(
        "data-version", str((await ase.game(at.game_id).view()).cursor.version)
    )

    await go(page, "/rules")
    await eventually(lists_the_game)
    await expect(page).to_have_title(re.compile(r"^\(1\) "))
    assert not await page.evaluate("id => localStorage[`femhundre.notice.${id}`]", at.game_id)
    await take_turn(ase)
    await take_turn(bjorn)
    await expect(notice(page)).to_contain_text("Against Bjørn")
    await expect(notice(page)).not_to_contain_text("begun")


async def test_a_game_in_a_hidden_tab_is_told_of_in_the_tab_that_is_in_view(visit, site, store, client):
    at = await scene(store, lambda view: not view.drawn)
    page = await visit("/rules", at.tokens[0], **PHONE)
    await has_inbox(page)
    behind = await page.context.new_page()
    await behind.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    await behind.goto(f"{site.url}/#{at.path}")
    await expect(hand(behind).first).to_be_visible()
    for token in at.tokens:
        await (game := client.sign_in(token).game(at.game_id)).move("draw")
        await game.move(f"discard {(await game.view()).hand[0]}")
    await expect(notice(page)).to_contain_text("Against Bjørn")


async def test_the_notice_of_a_start_goes_once_the_first_turn_is_taken_elsewhere(visit, client):
    ase, bjorn = await client.sign_up("Åse"), await client.sign_up("Bjørn")
    page = await visit("/rules", ase.token, **PHONE)
    await has_inbox(page)
    table = await bjorn.challenges.send(await id_of(ase))
    await ase.tables.join(table.table_id)
    game = await ase.tables.wait_for_game(table.table_id)

    async def take_turn(seat):
        await seat.move("draw")
        await seat.move(f"discard {(await seat.view()).hand[0]}")

    if not (await game.view()).legal_moves:
        await take_turn(bjorn.game(game.id))
    await expect(notice(page)).to_contain_text("Your game has begun. Your turn!")
    await take_turn(game)
    await expect(notice(page)).to_have_count(0)


async def test_with_no_sockets_every_tab_follows_the_one_stream(visit, store, site, client, relay):  # noqa: F811
    site.url = relay.page
    refuse_sockets(relay)
    game = await scene(store, lambda view: view.turns == 0)
    tabs = [await visit("/rules", game.tokens[1])]
    for _ in range(5):
        tabs.append(await tabs[0].context.new_page())
        await tabs[-1].goto(f"{site.url}/#/rules")
        await expect(tabs[-1]).to_have_title("Rules · Fem hundre")
    await has_inbox(tabs[-1])
    await tabs.pop().close(run_before_unload=True)
    for move in ("draw", f"discard {game.view.hand[0]}"):
        await client.sign_in(game.tokens[0]).game(game.game_id).move(move)
    for tab in tabs:
        await expect(tab).to_have_title("(1) Rules · Fem hundre", timeout=20_000)
        await expect(notice(tab)).to_contain_text("It is your turn. Against Åse.")
    await notice(tabs[0]).get_by_role("link").click()
    await expect(hand(tabs[0])).to_have_count(7)
    await expect(notice(tabs[1])).to_have_count(0)


async def test_the_page_follows_a_rename_a_ban_its_lift_and_an_erasure(visit, store, client):
    me, organiser = await client.sign_up("Rude"), await admin(client, store)
    page, my_id = await visit("/", me.token, **PHONE), await id_of(me)
    name = page.get_by_label("Your name")
    await has_inbox(page)
    await name.fill("Ruder")
    await organiser.rename(my_id, "Polite")
    await expect(notice(page)).to_contain_text("The organiser has changed your name to Polite.")
    await expect(name).to_have_value("Polite")
    await button(page, "Make a table").tap()
    await expect(button(page, "Open the table")).to_be_visible()
    assert (await me.player()).name == "Polite"

    await organiser.ban(my_id, reason="Language")
    await expect(page.locator(".ban-reason")).to_contain_text("Language")
    await organiser.lift_ban(my_id)
    await expect(button(page, "Open the table")).to_be_visible()

    await operating.erase(store, my_id)
    await expect(page.get_by_role("heading", name="Your player is erased")).to_be_visible()
    await page.evaluate(REPORT_A_REFUSED_TOKEN)
    assert await page.locator(".notice").all_inner_texts() == []
    for _ in range(2):
        await expect(page.get_by_role("heading", name="Your player is erased")).to_be_visible()
        await expect(page.get_by_text("Sign in")).to_have_count(0)
        await page.reload()
    await link(page, "To the lobby").tap()
    await expect(button(page, "Play against bots")).to_be_visible()


async def test_no_notice_keeps_the_name_of_an_erased_player(visit, store, client):
    game = await scene(store, lambda view: view.turns == 0, seats=3)
    ase, bjorn, cecilie = map(client.sign_in, game.tokens)
    await operating.erase(store, await id_of(cecilie))
    page = await visit("/rules", ase.token, **PHONE, locale="nb-NO")
    await has_inbox(page)
    await ase.game(game.game_id).hand_seat_to_bot(0)
    await expect(notice(page)).to_contain_text("Mot Bjørn og (slettet).")

    await (await admin(client, store)).abandon(game.game_id)
    await bjorn.tables.leave((await ase.challenges.send(await id_of(bjorn))).table_id)
    await expect(notice(page)).to_contain_text("Utfordringen din ble avslått.+1")
    await operating.erase(store, await id_of(bjorn))
    assert "Bjørn" not in await page.evaluate("document.body.innerText + JSON.stringify(localStorage)")


async def test_one_who_reads_the_rules_is_told_of_a_ban_and_an_erasure(visit, store, client):
    me = await client.sign_up("Rude")
    page, my_id = await visit("/rules", me.token, **PHONE), await id_of(me)
    await has_inbox(page)
    await operating.ban(store, my_id)
    await expect(page.get_by_role("alert")).to_contain_text("You are banned")
    await operating.erase(store, my_id)
    await expect(page.get_by_role("alert")).to_contain_text("Your player is erased")


async def test_a_player_challenges_and_the_other_declines_blocks_and_accepts(visit, store, client, audit):  # noqa: F811
    rules = encode_rules(Rules(target=50))
    ended = await scene(
        store, lambda view: view.over, moves=None, rules=rules, rated=True, origin="ORIGIN_MATCH"
    )
    ase = await visit(ended.path, ended.tokens[0], **PHONE)
    bjorn = await visit("/", ended.tokens[1], **PHONE, locale="nb-NO")
    await has_inbox(bjorn)

    async def challenge():
        await link(ase, "Challenge: Bjørn").first.tap()
        await ase.get_by_label("Clock").select_option("300")
        await button(ase, "Send the challenge").tap()

    await challenge()
    await expect(ase.get_by_text("Waiting for Bjørn to answer")).to_be_visible()
    await go(ase, "/history")
    await expect(notice(bjorn)).to_contain_text("Åse utfordrer deg.")
    await link(bjorn, "Svar").tap()
    await expect(notice(bjorn)).to_have_count(0)
    await button(bjorn, "Takk nei").tap()
    await expect(notice(ase)).to_contain_text("Your challenge was declined.")
    await audit(ase, ".strip")
    await notice(ase).get_by_role("link").tap()
    await expect(ase.get_by_role("alert").first).to_have_text("Your challenge was not accepted.")
    assert not [table async for table in client.sign_in(ended.tokens[0]).tables.list(mine=True)]
    await go(ase, "/history")

    await challenge()
    await notice(bjorn).get_by_role("link").tap()
    await button(bjorn, "Blokker").tap()
    await bjorn.get_by_role("dialog").get_by_role("button", name="Blokker").click()
    await expect(ase.get_by_text("Your challenge was not accepted.")).to_be_visible()
    await go(ase, "/leaderboard")
    await challenge()
    await expect(ase.get_by_role("alert")).to_have_text("That player cannot be challenged now.")
    await button(bjorn, "Finn en spiller").tap()
    await expect(link(bjorn, "Utfordre: Åse")).to_be_visible()
    await audit(bjorn, ".rows")
    await button(bjorn, "Opphev blokkering: Åse").tap()
    await expect(bjorn.get_by_text("Blokkerte spillere")).to_have_count(0)

    await go(ase, "/challenge")
    await ase.get_by_role("searchbox").fill("BJØ")
    await button(ase, "Search").tap()
    await expect(ase.get_by_role("search").get_by_role("link", name="Challenge: Bjørn")).to_be_visible()
    await challenge()
    await notice(bjorn).get_by_role("link").tap()
    await button(bjorn, "Godta").tap()
    for page in (ase, bjorn):
        await expect(hand(page)).to_have_count(7)
    (game,) = [game async for game in client.sign_in(ended.tokens[0]).open_games()]
    assert game.setup.turn_seconds == 300
