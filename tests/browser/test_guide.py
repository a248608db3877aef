"""The guided round: its deal, and the notes that a newcomer follows or ignores."""

import hashlib
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, ORIGIN_PRACTICE, Rules
from femhundre_web.files import STATIC
from tests.browser.clicks import button, game_id_of, out_of_view, small_phones, spoken, token_of
from tests.support.games import GameBuilder, add_player
from tests.support.waiting import eventually

# Each lesson, and the move that its note suggests.
LESSONS = [
    ("firstDraw", "draw"),
    ("run", "meld AH 2H 3H"),
    ("discard", "discard 10D"),
    ("pileRisk", "draw"),
    ("discard", "discard AS"),
    ("takePile", "take-pile"),
    ("set", "meld 6C 6H 6S"),
    ("layOff", "layoff 4C on 2"),
    ("discard", "discard 10D"),
    ("takeToMeld", "take"),
    ("run", "meld AS 2S 3S"),
    ("discard", "discard 9H"),
    ("pileRisk", "draw"),
    ("layOff", "layoff 4S on 4"),
    ("goOut", "discard 9S"),
]
PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}
OFFER = "New here? Play a guided round"
TABLE = ".guide p, .guide button, .stack, .meld, .seats .plate, .offers button, .hand button"
SWITCH_LANGUAGE = """async () => {
  (await pageModule("core/texts/language")).switchLanguage();
  (await pageModule("core/ui/screen")).redraw();
}"""
NOTICES = 'async () => (await pageModule("inbox/notices")).unseen()'

# Plays whole rounds, with every third move or so picked blindly, and lists the notes.
WAYWARD = """async (seeds) => {
  const modules = "core/api/connect guide/deal guide/lesson play/live-game play/offers".split(" ");
  const { call, TABLE, lessonAt, recentHappenings, moveKey } = Object.assign(
    {}, ...(await Promise.all(modules.map((name) => pageModule(name)))));
  const notes = [];
  for (let chance of seeds) {
    const below = (count) => (chance = (chance * 48271) % 2147483647) % count;
    const { gameId } = (await call("Lobby/CreateTable", TABLE)).table;
    for (let view; !(view = (await call("Game/GetView", { gameId })).view).ended; ) {
      const legal = view.legalMoves;
      if (!legal.length) continue;
      const { name, move } = lessonAt(view, await recentHappenings({ gameId }, view));
      const chosen = below(3) ? move : legal[below(legal.length)];
      notes.push({ name, isLegal: legal.map(moveKey).includes(moveKey(move)), isFollowed: chosen === move });
      await call("Game/MakeMoves", { gameId, moves: [chosen] });
    }
  }
  return notes;
}"""


def test_the_chosen_deal_allows_every_lesson_and_the_newcomer_wins():
    """If a change to the shuffle or to `easy` fails this, choose another seed in guide/deal.js."""
    deal = dict(re.findall(r'const (\w+) = "(.+)"', (STATIC / "js/guide/deal.js").read_text("utf-8")))
    built = GameBuilder(2, deal["SEED"], rules=Rules(rounds=1))
    moves = [engine.parse_move(move) for _, move in LESSONS]
    built.play(choose=lambda view: engine.BOTS["easy"](view, ()) if view.seat else moves.pop(0))

    assert (moves, built.game.state.game.totals) == ([], (105, -10))
    assert hashlib.sha256(built.game.state.game.seed).hexdigest() == deal["SEED_HASH"]


async def own_turn(page):
    """The lesson, once the newcomer is to move. None when the round is over."""
    note = page.locator('.guide:has(+ .own.to-move[aria-busy="false"])')
    await expect(note.or_(page.locator(".guide-score"))).to_be_visible()
    return await note.get_attribute("data-lesson") if await note.count() else None


async def play(page, press):
    """Presses a move's button from the keyboard, which no guard against double taps delays."""
    version = await page.locator(".game").get_attribute("data-version")
    asks = "risky" in await press.get_attribute("class")
    await press.press("Enter")
    if asks:
        await page.locator("dialog .answer").press("Enter")
    await expect(page.locator(".game")).not_to_have_attribute("data-version", version)


async def follow_note(page):
    """Selects the cards that the note names, if it is time to, and presses the marked button."""
    named = await page.locator(".guide .chip").evaluate_all("chips => chips.map(chip => chip.ariaLabel)")
    marked = page.locator(".offers .hinted")
    if not await marked.count():
        for card in named:
            await page.get_by_role("toolbar").get_by_role("button", name=card).press("Space")
    await play(page, marked)
    return named


async def check_note(page):
    """It has words in both languages, and in neither does it cover anything or push it out of view."""
    words = set()
    for _ in range(2):
        await page.evaluate(SWITCH_LANGUAGE)
        words.add(await page.locator(".guide p").text_content())
        assert await out_of_view(page, TABLE) == [], (page.viewport_size, words)
    assert len(words) == 2
    assert "undefined" not in "".join(words)


async def is_offered(page):
    """Whether the front page offers the round, once it has heard of the player's games."""
    script = """async () => {
      const { call } = await pageModule("core/api/connect");
      await Promise.all(["Game/ListOpenGames", "Scoring/GetPlayerStats"].map((list) => call(list, {})));
    }"""
    await expect(button(page, "Play against bots")).to_be_visible()
    await page.evaluate(script)
    return await page.get_by_role("link", name=OFFER).is_visible()


@pytest.mark.slow
async def test_a_newcomer_meets_every_lesson_on_a_small_phone_and_is_not_asked_again(visit, site, connect):
    page = await visit(**PHONE)
    assert await out_of_view(page, ".guide-link, .hero button.primary") == []
    await page.get_by_role("link", name=OFFER).tap()
    await button(page, "Deal the cards").press("Enter")
    game_id = await game_id_of(page)

    for lesson, move in LESSONS:
        assert await own_turn(page) == lesson
        if lesson == "takePile":  # It speaks of a card that is no longer in view.
            await page.reload()
            assert await own_turn(page) == lesson
        if lesson in ("takePile", "set", "goOut"):  # The longest note, the largest hand, the most melds.
            async for _ in small_phones(page):
                await check_note(page)
        else:
            await check_note(page)
        named = await follow_note(page)
        if cards := re.findall(r"\w+[CDHS]\b", move):
            assert named == list(map(spoken, cards))

    score = page.locator(".guide-score")
    await expect(score).to_contain_text("You: +55 for cards laid, +50 for going out. That makes +105.")
    await expect(score).to_contain_text("The bot: +15 for cards laid, −25 for cards left in hand.")
    assert await out_of_view(page, ".guide-score > *") == []

    newcomer = replace(await connect(site), token=await token_of(page))
    (result,) = await eventually(lambda: games_of(newcomer))
    assert (result.setup.game_id, result.setup.origin, result.rated) == (game_id, ORIGIN_PRACTICE, False)
    assert result.setup.seats[1].bot == BOT_LEVEL_EASY
    await page.get_by_role("link", name="Play a whole game").press("Enter")
    assert not await is_offered(page)


async def games_of(player):
    return (await player.ListPlayerGames()).games


@pytest.mark.slow
async def test_the_notes_follow_one_who_ignores_them_and_the_round_can_be_left(visit, store, site, connect):
    _, token = await add_player(store, "Åse")
    page = await visit(token=token, **PHONE)
    await expect(page.get_by_role("link", name=OFFER)).to_be_visible()
    await page.get_by_role("link", name="Rules").press("Enter")
    await expect(page.get_by_role("heading", name="The aim")).to_be_visible()
    await page.get_by_role("link", name=OFFER).press("Enter")
    await button(page, "Deal the cards").press("Enter")
    for _ in range(3):
        await own_turn(page)
        await follow_note(page)

    assert await own_turn(page) == "pileRisk"
    await play(page, button(page, "Take all 3"))
    assert await own_turn(page) == "penalty"
    async for _ in small_phones(page):
        await check_note(page)
    await follow_note(page)

    await page.get_by_role("link", name="To the lobby").press("Enter")
    assert not await is_offered(page)
    await page.get_by_role("link", name="Carry on").press("Enter")
    await own_turn(page)
    await follow_note(page)

    newcomer = replace(await connect(site), token=token)
    await newcomer.HandSeatToBot(game_id=await game_id_of(page), seat=0)
    await expect(page.locator(".guide")).to_have_count(0)
    await button(page, "Take my seat back").press("Enter")

    await button(page, "Leave the round").press("Enter")
    await page.locator("dialog .answer").press("Enter")
    await expect(button(page, "Play against bots")).to_be_visible()
    assert not (await newcomer.ListOpenGames()).games
    await eventually(lambda: games_of(newcomer))
    await page.wait_for_function("() => !localStorage['femhundre.inbox'].includes('gameId')")
    assert await page.evaluate(NOTICES) == []
    await page.get_by_role("link", name="History").press("Enter")
    await expect(page.get_by_role("listitem")).to_contain_text(re.compile("Practice.*Not finished"))
    await page.go_back()
    await expect(page.get_by_role("link", name=OFFER)).to_be_visible()
    await page.go_back()
    await expect(page.get_by_role("link", name="Start the guided round again")).to_be_visible()
    assert (await page.locator(".bar h1").bounding_box())["height"] < 45

    notes = await page.evaluate(WAYWARD, [6, 8])
    assert all(note["isLegal"] for note in notes)
    assert {note["name"] for note in notes} >= {"draw", "takeToMeld", "takePile", "penalty"}
    for note, after in pairwise(notes):
        if note["isFollowed"] and note["name"] in ("takePile", "takeToMeld"):
            assert after["name"] in ("set", "run")
