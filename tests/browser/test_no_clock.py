"""With no clock, the offer of a bot and the claim appear by themselves. By touch, on a small phone."""

import re

import pytest
from playwright.async_api import expect

from femhundre_log.table import schedule
from femhundre_log.table.versions import VERSIONS
from tests.browser.clicks import button, hand
from tests.browser.scenes import scene

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
WORDS = {
    "en-GB": {
        "menu": "Menu",
        "for_another": "Let a bot play for ",
        "overdue": "Åse has taken over five minutes.",
        "seat_bot": "Let a bot play until they return",
        "claim_from": "You can claim the win from",
        "come_back_by": "Come back by",
        "no_season": "counts in no season",
        "come_back": "Take my seat back",
        "claim": "Claim the win",
    },
    "nb-NO": {
        "menu": "Meny",
        "for_another": "La en bot spille for ",
        "overdue": "Åse har brukt over fem minutter.",
        "seat_bot": "La en bot spille så lenge",
        "claim_from": "Du kan kreve seieren fra",
        "come_back_by": "Kom tilbake innen",
        "no_season": "teller det ikke i noen sesong",
        "come_back": "Ta plassen tilbake",
        "claim": "Krev seieren",
    },
}


@pytest.mark.parametrize("locale", WORDS)
async def test_a_guest_seats_a_bot_for_an_idle_host_and_must_wait_for_the_win(
    visit, store, monkeypatch, tmp_path, locale
):
    monkeypatch.setattr(schedule, "OVERDUE_AFTER", 8000)
    words, game = WORDS[locale], await scene(store, lambda view: view.turns == 0)
    host, guest = [await visit(game.path, token, locale=locale, **PHONE) for token in game.tokens]
    await button(host, words["menu"]).tap()
    await expect(host.get_by_role("dialog").get_by_text(re.compile(words["for_another"]))).to_have_count(1)
    await host.keyboard.press("Escape")
    before = await hand(host).first.bounding_box()

    await expect(guest.get_by_text(words["overdue"])).to_be_visible()
    await guest.screenshot(path=tmp_path / "offer.png")
    await button(guest, words["seat_bot"]).tap()
    await expect(guest.get_by_text(words["claim_from"])).to_be_visible()
    await guest.screenshot(path=tmp_path / "wait.png")
    await expect(button(guest, words["claim"])).to_have_count(0)
    await button(guest, words["menu"]).tap()
    await expect(guest.get_by_role("dialog")).to_contain_text(words["no_season"])
    await guest.screenshot(path=tmp_path / "menu.png")

    await expect(host.get_by_text(words["come_back_by"])).to_be_in_viewport(ratio=0.99)
    await host.screenshot(path=tmp_path / "replaced.png")
    assert (await hand(host).first.bounding_box())["y"] == pytest.approx(before["y"], abs=20)
    await button(host, words["come_back"]).tap()
    await expect(guest.get_by_role("dialog")).not_to_contain_text(words["no_season"])


async def test_the_claim_appears_when_a_player_who_stepped_away_counts_as_having_left(
    visit, store, monkeypatch, tmp_path
):
    monkeypatch.setitem(VERSIONS, 3, VERSIONS[3]._replace(grace=3000))
    game = await scene(store, lambda view: view.turns == 0)
    stayer, leaver = [await visit(game.path, token, **PHONE) for token in game.tokens]
    await button(leaver, "Menu").tap()
    await button(leaver, "Let a bot play for me").tap()
    await expect(leaver.get_by_role("dialog", name="Let a bot play for me")).to_contain_text("24 hours")
    await leaver.screenshot(path=tmp_path / "question.png")
    await button(leaver, "Step away").tap()
    await expect(button(stayer, "Claim the win")).to_be_visible()
    await stayer.screenshot(path=tmp_path / "claim.png")
    await button(stayer, "Claim the win").tap()
    await button(stayer.get_by_role("dialog", name="Claim the win"), "Claim the win").tap()
    await expect(leaver.get_by_text("the win was claimed")).to_be_visible()
