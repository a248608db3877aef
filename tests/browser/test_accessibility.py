"""axe-core's verdict on each page, which must also fit the screen's width."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.clicks import button, hand
from tests.browser.scenes import scene
from tests.browser.site import missing

AXE = Path(__file__).parents[2] / "clients/web-check/node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 640}

SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 200))}`)"""


@pytest.fixture
def audit():
    if not AXE.exists():
        missing("axe-core is not installed: run `npm --prefix clients/web-check install`")

    async def check(page, sign):
        await expect(page.locator(sign).first).to_be_visible()
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(AXE.read_text())
        assert await page.evaluate(SERIOUS) == []
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.mark.slow
@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
async def test_the_table_has_no_serious_fault(audit, visit, store, screen):
    game = await scene(store, lambda view: view.drawn and len(view.melds) > 3, seats=8, turn_seconds=300)
    page = await visit(game.path, game.tokens[0], viewport=screen)
    await hand(page).first.click()
    await audit(page, ".offers button")
    await button(page, "Menu").click()
    await audit(page, "dialog")


@pytest.mark.slow
async def test_the_other_pages_have_no_serious_fault(audit, visit, store, site):
    game = await scene(store, lambda view: view.over, moves=None, rules={"target": 100}, rated=True)
    page = await visit(game.path, game.tokens[0], viewport=PHONE)
    await audit(page, ".chart")
    signs = {
        f"/replay/{game.game_id}": ".transport",
        f"/review/{game.game_id}": ".review:not(:has(progress)) .chart",
        "/": ".hero",
        "/history": ".figures",
        "/leaderboard": ".data",
        "/rules": ".prose",
        "/profile": "details",
        "/new": ".rules-form",
    }
    for path, sign in signs.items():
        await page.goto(f"{site.url}/#{path}")
        await audit(page, sign)
    await button(page, "Open the table").click()
    await audit(page, ".waiting-table")
