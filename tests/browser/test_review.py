"""The review in the replay, on a small phone."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, out_of_view, small_phones, spoken
from tests.browser.scenes import scene
from tests.support.reviews import Thoughts, careless

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

WHY = """async (cases) => {
  const [{ why }, { render }] = await Promise.all(
    ["review/why", "core/ui/dom"].map((name) => pageModule(name)));
  return cases.map(([moment, later]) => {
    const line = document.createElement("p");
    render(line, why(moment, later, [{ name: "Åse" }, { name: "★ Q♥" }]));
    for (const chip of line.querySelectorAll(".chip")) chip.replaceWith(`[${chip.ariaLabel}]`);
    return line.textContent;
  });
}"""


async def ended_game(store):
    return await scene(store, lambda view: view.over, choose=careless, moves=None, rules={"target": 50})


@pytest.mark.slow
async def test_a_player_goes_from_the_result_to_a_mistake_on_the_table(
    visit, store, client, monkeypatch, tmp_path
):
    game, thoughts = await ended_game(store), Thoughts(monkeypatch)
    thoughts.go.clear()
    page = await visit(game.path, game.tokens[0], **PHONE)
    await page.get_by_role("link", name="Review").tap()
    await expect(page.get_by_role("progressbar")).to_be_visible()
    thoughts.go.set()

    review = await client.game(game.game_id).review(0)
    await expect(page.locator(".review")).to_contain_text(f"in {review.decisions} decisions")
    await expect(page.locator(".review .loss")).to_have_text([f"−{m.cost} points" for m in review.moments])
    marks = page.locator(".chart .mark rect")
    await expect(marks).to_have_count(len(review.moments))
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    for number, moment in enumerate(review.moments[:2]):
        await marks.nth(number).tap()
        await expect(page.locator(".transport .moment")).to_contain_text(f"−{moment.cost} points")
        await expect(page.locator(".stack.pile")).to_have_accessible_name(re.compile(spoken(moment.pile[-1])))
        async for size in small_phones(page):
            await page.screenshot(path=tmp_path / f"note{number}-{size}.png")
            assert await out_of_view(page, ".stack, .meld, .seats li, .transport :is(dd, .why, button)") == []
        if number == 0:
            await page.wait_for_url(f"**/review/{game.game_id}/0/{moment.version}")
            await page.reload()
            await expect(page.locator(".transport .why")).to_contain_text("could have been laid for points")
        await button(page, "Next move").tap()
        await expect(page.locator(".transport .moment")).to_have_count(0)
        await button(page, "Review").tap()


@pytest.mark.slow
async def test_a_stranger_reads_any_seats_review_and_its_reasons_in_norwegian(visit, store, client):
    game = await ended_game(store)
    page = await visit(f"/review/{game.game_id}", locale="nb-NO", **PHONE)
    await expect(page.locator(".review li").first).to_contain_text("Bedre")
    await page.get_by_label("Hvem sitt spill").select_option(label="Bjørn")
    review = await client.game(game.game_id).review(1)
    await expect(page.locator(".review")).to_contain_text(f"feil på {review.decisions} valg")
    await expect(page.locator(".review li")).to_have_count(len(review.moments))

    run, thrown = ["5H", "JK=6H", "7H"], {"discarded": {"seat": 0, "card": "5H"}}
    pickup = {"kind": "MOMENT_KIND_PICKUP", "pile": ["JK", "2C"], "played": [{"draw": {}}]}
    discard = {"kind": "MOMENT_KIND_DISCARD", "hand": ["5H", "7H", "KS"]}
    discard |= {"played": [{"discard": {"card": "5H"}}], "better": [{"discard": {"card": "KS"}}]}
    cases = [
        (pickup | {"better": [{"takePile": {}}, {"meld": {"cards": run}}]}, []),
        (discard, [thrown, {"tookPile": {"seat": 1}}, {"melded": {"seat": 1, "cards": run}}]),
        (discard, [thrown, {"drew": {"seat": 1}}, {"melded": {"seat": 1, "cards": run}}]),
    ]
    assert await page.evaluate(WHY, cases) == [
        "Kastehaugen ville gitt [hjerter fem] [joker som hjerter seks] [hjerter sju].",
        "★ Q♥ tok opp [hjerter fem] og la det ut.",
        "[hjerter fem] passet godt med [hjerter sju].",
    ]
