"""House rules and jokers, by touch on a small phone."""

import re

import pytest
from playwright.async_api import expect

import femhundre_engine as engine
from femhundre_engine.rules import HOUSE_RULES, PRESETS
from femhundre_log.wire.codec import decode_rules, encode_rules
from tests.browser.clicks import button, game_id_of, hand, select, spoken
from tests.browser.scenes import hoarder, scene
from tests.support.waiting import eventually

PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True, "is_mobile": True}

WORDS = """async (changes) => {
  const [{ withDefaults }, { differences }, { t }, { switchLanguage }] = await Promise.all(
    ["core/api/settings", "rules/differences", "rules/texts", "core/texts/language"].map(
      (name) => pageModule(name)));
  const say = () => changes.map((change) => withDefaults({ jokers: 1, ...change })).map((rules) =>
    [differences({ rules }), JSON.stringify(t.sections(rules))]);
  const english = say();
  switchLanguage();
  return [...english, ...say()];
}"""


@pytest.mark.slow
async def test_the_form_the_sentence_and_the_rules_page_know_every_rule_of_the_server(visit, tmp_path):
    page = await visit("/rules?jokers=2&jokerPoints=40&highAce=25&goingOutBonus=0&handSize=99&x=1", **PHONE)
    await expect(page.get_by_text("Everyone gets 7 cards")).to_be_visible()
    await expect(page.get_by_role("img", name="joker as six of hearts")).to_be_visible()
    await expect(page.get_by_role("list", name="Kari").locator("b")).to_have_text(["+100", "+100", "0"])
    await expect(page.get_by_role("list", name="Ola").locator("b")).to_have_text(["−45", "+15", "+10", "−70"])
    await page.screenshot(path=tmp_path / "rules.png", full_page=True)

    await page.get_by_role("combobox", name="Rules").select_option("Swedish")
    await expect(page.get_by_text("You cannot take only its top card.")).to_be_visible()
    await expect(page.get_by_role("heading", name="Jokers")).to_have_count(0)
    assert "handSize=6" in page.url
    limits = await page.locator(".rules-form input").evaluate_all(
        "all => all.map((i) => `${i.min} ${i.max}`)"
    )
    assert sorted(limits) == sorted("{} {}".format(*rule.limits or ("", "")) for rule in HOUSE_RULES)

    changes = [
        {re.sub("_(.)", lambda found: found[1].upper(), name): limits[1] if limits else True}
        for name, _, limits, _ in HOUSE_RULES
    ]
    for texts in zip(*await page.evaluate(WORDS, [{}, *changes]), strict=True):
        assert len(set(texts)) == 2 * (len(HOUSE_RULES) + 1)
        assert "undefined" not in "".join(texts)


@pytest.mark.slow
async def test_a_hosts_rules_reach_the_guest_and_the_game_and_are_remembered(visit, site, client, tmp_path):
    host = await visit("/new", **PHONE)
    await host.get_by_role("combobox", name="Rules").select_option("Danish")
    await host.get_by_label("Allow hints").uncheck()
    rounds, fold = host.get_by_label("number of rounds"), host.get_by_text("Change the rules")
    await expect(rounds).to_be_hidden()
    await fold.tap()
    await rounds.fill("101")
    await fold.click()
    await button(host, "Open the table").tap()
    await rounds.fill("3")
    await expect(host.get_by_role("combobox", name="Rules")).to_have_value("own")
    await host.screenshot(path=tmp_path / "form.png", full_page=True)
    await button(host, "Open the table").tap()

    link = await host.get_by_role("textbox", name="Invite link").input_value()
    guest = await visit(link, locale="nb-NO", **PHONE)
    await button(guest, "Ta plass").tap()
    sentence = (
        "Dette er annerledes enn vanlig: første spiller kan ta det snudde kortet, spillet varer i 3 runder, "
        "ingen legger ut i sin første tur, hver kortstokk har 3 jokere og det gis ikke hint."
    )
    await expect(guest.get_by_text(sentence)).to_be_in_viewport(ratio=1)
    await guest.screenshot(path=tmp_path / "joined.png", full_page=True)
    await button(host, "Fill with bots and start").click()
    await expect(host.get_by_role("heading", name="Round 1 of 3")).to_be_visible()
    await expect(host.locator(".tools button")).to_have_text(["Talk", "Sort by rank"])
    await button(guest, "Meny").click()
    await guest.get_by_text("Slik spiller vi").click()
    await expect(guest.get_by_text("Spillet er slutt etter runde 3.")).to_be_visible()

    await host.goto(site.url)
    await expect(host.locator(".hero")).to_contain_text("the game lasts 3 rounds")
    await host.screenshot(path=tmp_path / "home.png", full_page=True)
    await button(host, "Play against bots").click()
    setup = (await client.game(await game_id_of(host)).view()).setup
    assert decode_rules(setup.rules).changes() == PRESETS["danish"].changes() | {"rounds": 3}


def neighbours(view):
    """Two cards of a run that is open at both ends."""
    pairs = ([f"{rank}{suit}", f"{rank + 1}{suit}"] for rank in range(4, 8) for suit in "SHCD")
    return next((pair for pair in pairs if set(pair) <= set(view.hand)), None)


@pytest.mark.slow
async def test_a_joker_is_named_by_choosing_a_picture_and_shows_what_it_stands_for(visit, store, tmp_path):
    def is_wanted(view):
        return view.hand.count("JK") == 2 and neighbours(view) and view.turns == 0

    rules = engine.Rules(jokers=3, whole_pile_only=True, pile_before_meld=True, first_turn_upcard=True)
    game = await scene(store, is_wanted, choose=hoarder, moves=0, rules=encode_rules(rules))
    page, other = [await visit(game.path, token, **PHONE) for token in game.tokens]
    await expect(page.locator(".places button")).to_have_text([re.compile("^Draw"), re.compile("^Take")])
    await page.locator(".pile").tap()
    await expect(hand(page)).to_have_count(8)

    low, high = pair = neighbours(game.view)
    below, above, next_above = (f"JK={int(low[0]) + step}{low[1]}" for step in (-1, 2, 3))
    await select(page, ["JK", *pair])
    await button(page, "Lay meld").tap()
    choices = page.get_by_role("dialog", name="What is the joker?").locator(".answer")
    await expect(choices).to_have_count(2)
    for choice, meld in zip(await choices.all(), ([below, low, high], [low, high, above]), strict=True):
        await expect(choice).to_have_accessible_name(", ".join(map(spoken, meld)))
    await page.screenshot(path=tmp_path / "choice.png")
    await choices.last.click()
    await expect(hand(page)).to_have_count(5)

    await button(page, "joker").first.drag_to(page.locator(".meld"))
    await page.get_by_role("button", name=spoken(next_above)).click()
    laid = ", ".join(map(spoken, [low, high, above, next_above]))
    await expect(other.get_by_role("img", name=f"Meld 1: {laid}, laid by Åse")).to_be_visible()
    await expect(other.get_by_role("log").get_by_label(spoken(next_above))).to_be_visible()
    await other.screenshot(path=tmp_path / "laid.png")


@pytest.mark.slow
async def test_a_game_of_fixed_rounds_with_jokers_has_its_chart_review_and_replay(
    visit, site, store, client, tmp_path
):
    def is_wanted(view):
        return view.over and any(laid.card.startswith("JK") for meld in view.melds for laid in meld)

    async def has_history():
        return (await client.sign_in(game.tokens[0]).stats()).games

    game = await scene(store, is_wanted, moves=None, rules={"rounds": 2, "jokers": 3})
    page = await visit(game.path, game.tokens[0], **PHONE)
    await expect(page.get_by_text("Rounds played: 2 of 2.")).to_be_visible()
    await expect(page.locator(".chart > text")).to_have_text(["1", "2"])
    await expect(page.locator(".chart .target")).to_have_count(0)
    await page.screenshot(path=tmp_path / "result.png")
    await eventually(has_history)
    await page.goto(f"{site.url}/#/history")
    await page.screenshot(path=tmp_path / "history.png")
    await page.get_by_role("link", name="Review").click()
    await expect(page.locator(".review [role=status]")).to_contain_text(re.compile(r"in \d+ decisions"))
    await page.screenshot(path=tmp_path / "review.png")
    await button(page, "Close").click()
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        await page.get_by_role("slider").press(key)
    laid = [each.card for meld in game.view.melds for each in meld]
    await expect(page.locator(".melds .card")).to_have_count(len(laid))
    assert await page.locator(".melds .card").evaluate_all("all => all.map((c) => c.dataset.card)") == laid
    await page.screenshot(path=tmp_path / "replay.png")
